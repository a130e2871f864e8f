// frontend/lower/branches.cpp: `if` as a statement and as a value, conditions, `&&` and `||`, and `?`.
#include "frontend/lower/body_lowerer.h"

namespace nx::front::lowering {

// A block that nothing jumps to is erased, so that a body never holds unreachable code.
bool BodyLowerer::enter(BlockId block) {
  is_reachable_ = !body().predecessors(block).empty();
  if (is_reachable_) {
    builder_->move_to_end(block);
  } else {
    body().erase_block(block);
  }
  return is_reachable_;
}

void BodyLowerer::arrive(JoinId join) {
  if (is_reachable_) variables_.arrive(join);
  is_reachable_ = false;
}

void BodyLowerer::close_join() { is_reachable_ = variables_.close(); }

void BodyLowerer::lower_if(NodeId node, const Place* result) {
  const std::span<const NodeId> children = tree().children(node);
  const JoinId join = variables_.open();
  const auto lower_arm = [&](NodeId arm) {
    if (!is_reachable_) return;
    lower_branch(arm, result);
    arrive(join);
    variables_.rewind();
  };
  // The code that takes the value must stay reachable, even if a constant chooses a branch that leaves.
  const auto is_void = [&](NodeId child) { return facts(child).type == kVoidType; };
  const bool may_fold = result == nullptr || std::none_of(children.begin(), children.end(), is_void);
  size_t next = 0;
  for (; next + 1 < children.size() && is_reachable_; next += 2) {
    const BlockId if_false = test(children[next], join, may_fold);
    lower_arm(children[next + 1]);
    enter(if_false);
  }
  if (next < children.size()) lower_arm(children.back());
  arrive(join);
  close_join();
}

// A branch that is a statement gives no value: where one is wanted, it leaves.
void BodyLowerer::lower_branch(NodeId node, const Place* result) {
  if (result != nullptr && is_expression(tree().kind(node))) return evaluate_into(*result, node);
  tree().kind(node) == NodeKind::Block ? lower_block(node) : lower_statement(node);
}

// Goes on where the condition holds, with what it binds. Gives the block where it does not.
// The paths meet at `join`, if there is one.
BlockId BodyLowerer::test(NodeId condition, JoinId join, bool may_fold) {
  if (tree().kind(condition) == NodeKind::LetCondition) {
    const BlockId if_false = body().add_block();
    bind_payload(tree().child(condition, 0), test_pattern(condition, join, if_false));
    return if_false;
  }
  const BlockId if_true = body().add_block();
  const BlockId if_false = body().add_block();
  may_fold ? branch_on(condition, if_true, if_false) : builder_->branch(scalar(condition), if_true, if_false);
  if (join && body().successors(builder_->block()).size() == 2) variables_.name_as_merge_of(join, builder_->block());
  enter(if_true);
  return if_false;
}

// `&&`, `||` and `!` become edges and not values, except where each branch must have a merge of its own.
void BodyLowerer::branch_on(NodeId condition, BlockId if_true, BlockId if_false) {
  const size_t depth = tests_.size();
  while (facts(condition).meaning == Meaning::None && !variables_.keeps_merges()) {
    const Node& syntax = tree()[condition];
    const bool is_logic =
        syntax.kind == NodeKind::Binary && (syntax.op == TokenKind::AndAnd || syntax.op == TokenKind::OrOr);
    if (is_logic) {
      const BlockId right = body().add_block();
      tests_.push_back({tree().child(condition, 1), right, if_true, if_false});
      (syntax.op == TokenKind::AndAnd ? if_true : if_false) = right;
    } else if (syntax.kind == NodeKind::Unary && syntax.op == TokenKind::Bang) {
      std::swap(if_true, if_false);
    } else if (syntax.kind != NodeKind::Paren) {
      break;
    }
    condition = tree().child(condition, 0);
  }

  const ValueId value = scalar(condition);
  if (const std::optional<i64> known = body().integer_constant(value)) {
    builder_->jump(*known != 0 ? if_true : if_false);
  } else {
    builder_->branch(value, if_true, if_false);
  }
  while (tests_.size() > depth) {
    const PendingTest pending = tests_.back();
    tests_.pop_back();
    if (enter(pending.block)) branch_on(pending.condition, pending.if_true, pending.if_false);
  }
}

ValueId BodyLowerer::short_circuit(ValueId left, NodeId binary) {
  const bool is_and = tree()[binary].op == TokenKind::AndAnd;
  const VarId result = variables_.declare(Operand(builder_->constant(kBool, is_and ? 0 : 1)));
  const JoinId join = variables_.open();
  const BlockId undecided = body().add_block();
  const BlockId decided = body().add_block();
  builder_->branch(left, is_and ? undecided : decided, is_and ? decided : undecided);
  variables_.name_as_merge_of(join, builder_->block());
  enter(undecided);
  variables_.assign(result, scalar(tree().child(binary, 1)));
  arrive(join);
  variables_.rewind();
  enter(decided);
  arrive(join);
  close_join();
  return variables_[result];
}

Place BodyLowerer::lower_try(NodeId node) {
  const Place subject = place(tree().child(node, 0));
  const JoinId join = variables_.open();
  const BlockId success = body().add_block();
  const BlockId failure = body().add_block();
  builder_->branch(is_success(subject), success, failure);
  variables_.name_as_merge_of(join, builder_->block());

  enter(failure);
  const Place result = result_place();
  const Variant& returned = types_.variants(result.type)[kFailureVariant];
  const std::span<const Field> error = types_.payload(types_.variants(subject.type)[kFailureVariant]);
  const Operand payload = error.empty() ? Operand() : read(payload_of(subject, error[0]));
  if (result.is_in_memory()) {
    builder_->store(result.address.pointer, builder_->constant(shapes_.value_type(types_[result.type].element), 0));
    if (!error.empty()) write(payload_of(result, types_.payload(returned)[0]), payload);
  } else {
    const size_t first = arguments_.size();
    if (!error.empty()) arguments_.push_back({error[0].type, payload});
    write(result, split_variant(result.type, returned, first));
  }
  return_from(result);
  variables_.rewind();

  enter(success);
  arrive(join);
  close_join();
  // The result is a value of its own, whatever then happens to the variable that it came from.
  const Place success_value = success_payload(subject);
  const bool is_shared = success_value.is_in_memory() && is_read(tree().without_parens(tree().child(node, 0)));
  return is_shared ? copy_of(success_value) : success_value;
}

}  // namespace nx::front::lowering
