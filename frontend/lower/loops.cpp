// frontend/lower/loops.cpp: `while`, `for`, `break` and `continue`.
//
// Every loop tests at its top and has one back edge. Its header has a parameter for each variable that the checker
// saw assigned in it, and names the block after the loop as its merge.
#include "frontend/check/operations.h"
#include "frontend/lower/body_lowerer.h"

namespace nx::front::lowering {
namespace {

std::optional<i128> known_integer(const Body& body, ValueId value, const SourceType& type) {
  const std::optional<i64> bits = body.integer_constant(value);
  if (!bits) return std::nullopt;
  return integer_of(type, zero_extend(static_cast<u64>(*bits), 8 * type.size));
}

struct KnownRange {
  std::optional<i128> low, high, step;
  bool is_inclusive = false;
};

// Whether the step after the last iteration may pass the type's largest value.
bool may_wrap(const KnownRange& range, const SourceType& type) {
  if (!range.step) return true;
  const i128 overshoot = *range.step - (range.is_inclusive ? 0 : 1);
  const i128 largest = bounds_of(type).high;
  if (range.high.value_or(largest) + overshoot <= largest) return false;
  // From a small start, small steps need 2^54 iterations, which is years, to get that far.
  constexpr i128 kSmallStart = i128{1} << 32, kSmallStep = 256;
  return type.size < 8 || !range.low || *range.low > kSmallStart || *range.step > kSmallStep;
}

}  // namespace

BodyLowerer::OpenLoop BodyLowerer::begin_loop(NodeId node, ValueId first_count) {
  OpenLoop loop{facts(node).loop(), body().add_block(), {}, static_cast<u32>(carried_.size())};
  if (first_count) {
    loop.counter = variables_.declare(Operand(first_count));
    carried_.push_back(loop.counter);
  }
  for (const LocalId local : instance_->body[loop.id].assigned) {
    const Place& held = locals_[local];
    if (held.is_in_memory()) continue;
    for (u32 i = 0; i < shapes_.parts(held.type).size(); ++i) carried_.push_back(held.variable(i));
  }
  jump_with_carried(loop);
  builder_->move_to_end(loop.header);
  for (size_t i = loop.first_carried; i < carried_.size(); ++i) {
    variables_.assign(carried_[i], body().add_param(loop.header, body().type_of(variables_[carried_[i]])));
  }
  const JoinId exit = variables_.open();
  variables_.name_as_merge_of(exit, loop.header);
  loops_[loop.id] = {exit, {}, static_cast<u32>(defers_.size())};
  return loop;
}

void BodyLowerer::jump_with_carried(const OpenLoop& loop) {
  operands_.clear();
  for (size_t i = loop.first_carried; i < carried_.size(); ++i) operands_.push_back(variables_[carried_[i]]);
  builder_->jump(loop.header, operands_);
}

void BodyLowerer::leave_unless(const OpenLoop& loop, ValueId condition) {
  const BlockId stay = body().add_block();
  const BlockId leave = body().add_block();
  builder_->branch(condition, stay, leave);
  enter(leave);
  arrive(loops_[loop.id].exit);
  enter(stay);
}

void BodyLowerer::lower_loop_body(const OpenLoop& loop, NodeId block) {
  if (!instance_->body[loop.id].has_continue) return lower_block(block);
  loops_[loop.id].next = variables_.open();
  lower_block(block);
  arrive(loops_[loop.id].next);
  close_join();
}

void BodyLowerer::end_loop(const OpenLoop& loop) {
  if (is_reachable_) jump_with_carried(loop);
  carried_.resize(loop.first_carried);
  close_join();
  // Without a back edge it is no loop, and a plain jump has no merge.
  if (body().predecessors(loop.header).size() == 1 && body().successors(loop.header).size() == 1) {
    body()[loop.header].merge = {};
  }
}

void BodyLowerer::lower_while(NodeId node) {
  const OpenLoop loop = begin_loop(node, {});
  const BlockId if_false = test(tree().child(node, 0), {});
  const BlockId if_true = builder_->block();
  const bool may_run = is_reachable_;
  if (enter(if_false)) arrive(loops_[loop.id].exit);
  if (may_run) {
    enter(if_true);
    lower_loop_body(loop, tree().child(node, 1));
  }
  end_loop(loop);
}

void BodyLowerer::lower_for_range(NodeId node) {
  const NodeId range = tree().child(node, 1);
  const NodeId step_node = tree().child(node, 2);
  const SourceTypeId type = type_of(tree().child(range, 0));
  const TypeId value_type = shapes_.value_type(type);
  const ValueId low = scalar(tree().child(range, 0));
  const ValueId high = scalar(tree().child(range, 1));
  const ValueId step = step_node ? scalar(step_node) : builder_->constant(value_type, 1);
  const KnownRange known{known_integer(body(), low, types_[type]), known_integer(body(), high, types_[type]),
                         known_integer(body(), step, types_[type]), tree()[range].op == TokenKind::DotDotEqual};
  const auto compare = [&](TokenKind op, ValueId a, ValueId b) {
    return builder_->compare(binary_operation(types_, op, type).op, a, b);
  };
  if (known.step.value_or(0) < 1) {
    locate(step_node);
    builder_->check(compare(TokenKind::Greater, step, builder_->constant(value_type, 0)), TrapReason::Step);
  }
  locate(node);
  if ((tree()[node].flags & kIsReversed) != 0) return lower_reversed_range(node, low, high, step);
  const ValueId largest = builder_->constant(value_type, static_cast<i64>(bounds_of(types_[type]).high));
  const ValueId last_safe = may_wrap(known, types_[type]) ? builder_->binary(Op::Sub, largest, step) : ValueId();

  const OpenLoop loop = begin_loop(node, low);
  const ValueId count = variables_[loop.counter];
  leave_unless(loop, compare(known.is_inclusive ? TokenKind::LessEqual : TokenKind::Less, count, high));
  declare_local(tree().child(node, 0), Operand(count));
  lower_loop_body(loop, tree().child(node, 3));
  if (is_reachable_) {
    locate(node);
    if (last_safe) leave_unless(loop, compare(TokenKind::LessEqual, count, last_safe));
    variables_.assign(loop.counter, builder_->binary(Op::Add, count, step));
  }
  end_loop(loop);
}

// The same values as without `reverse`, from the last to the first.
void BodyLowerer::lower_reversed_range(NodeId node, ValueId low, ValueId high, ValueId step) {
  const NodeId range = tree().child(node, 1);
  const SourceTypeId type = type_of(tree().child(range, 0));
  const bool is_inclusive = tree()[range].op == TokenKind::DotDotEqual;
  const Op is_before = binary_operation(types_, is_inclusive ? TokenKind::LessEqual : TokenKind::Less, type).op;
  const bool is_simple = !is_inclusive && !tree().child(node, 2);
  // A simple range counts the value after the one to come, as `while i > low { i -= 1 ... }` does.
  ValueId start = high;
  ValueId has_values;
  if (!is_simple) {
    has_values = builder_->compare(is_before, low, high);
    if (!is_inclusive) start = builder_->binary(Op::Sub, high, builder_->constant(body().type_of(high), 1));
    if (tree().child(node, 2)) {
      start = builder_->binary(Op::Sub, start, builder_->binary(Op::RemU, builder_->binary(Op::Sub, start, low), step));
    }
  }
  const OpenLoop loop = begin_loop(node, start);
  const ValueId count = variables_[loop.counter];
  leave_unless(loop, is_simple ? builder_->compare(is_before, low, count) : has_values);
  const ValueId next = builder_->binary(Op::Sub, count, step);
  declare_local(tree().child(node, 0), Operand(is_simple ? next : count));
  lower_loop_body(loop, tree().child(node, 3));
  if (is_reachable_) {
    locate(node);
    if (!is_simple) leave_unless(loop, builder_->compare(Op::Ne, count, low));
    variables_.assign(loop.counter, next);
  }
  end_loop(loop);
}

void BodyLowerer::lower_for_each(NodeId node) {
  const Elements elements = elements_of(tree().child(node, 2));
  locate(node);
  const bool is_reversed = (tree()[node].flags & kIsReversed) != 0;
  const OpenLoop loop = begin_loop(node, is_reversed ? elements.length : word(0));
  const ValueId count = variables_[loop.counter];
  leave_unless(loop, builder_->compare(Op::LtS, is_reversed ? word(0) : count, is_reversed ? count : elements.length));
  const ValueId index = is_reversed ? builder_->binary(Op::Sub, count, word(1)) : count;
  if (const NodeId index_name = tree().child(node, 0)) declare_local(index_name, Operand(index));
  bind(tree().child(node, 1), element_at(elements, index));
  lower_loop_body(loop, tree().child(node, 3));
  if (is_reachable_) {
    locate(node);
    variables_.assign(loop.counter, is_reversed ? index : builder_->binary(Op::Add, index, word(1)));
  }
  end_loop(loop);
}

void BodyLowerer::lower_jump(NodeId node) {
  const LoopTargets targets = loops_[facts(node).loop()];
  run_defers(targets.defer_count);
  arrive(tree().kind(node) == NodeKind::Break ? targets.exit : targets.next);
}

}  // namespace nx::front::lowering
