// frontend/lower/statements.cpp: a function, its blocks and deferred code, declarations, assignments and `return`.
#include "frontend/lower/body_lowerer.h"
#include "support/check.h"
#include "support/limit.h"
#include "support/prefetch.h"

namespace nx::front::lowering {

void BodyLowerer::load(FuncId function, Builder& builder) {
  instance_ = &program_.instances[lowered_.instances[function]];
  convention_ = &lowered_.conventions.of(instance_->type, abi_of(*instance_));
  prefetch(instance_->body.nodes);
  tree().prefetch({instance_->body.first_node, instance_->node.index + 1});
  builder_ = &builder;
  builder.start_function(function);
  variables_.start_function(builder);
  locals_.resize(static_cast<u32>(instance_->body.locals.size()));
  loops_.resize(static_cast<u32>(instance_->body.loops.size()));
  global_named_by_.resize(lowered_.module.globals.size());
  for (const GlobalId global : lowered_.module.globals_named_by(function)) global_named_by_[global] = function;
  used_slots_.clear();
  free_slots_.clear();
  kept_slots_ = 0;
  is_reachable_ = true;
  deferred_nodes_ = 0;

  if (instance_->is_kernel() || instance_->stage) {
    body()[body().params(kEntryBlock)[0]].space = AddressSpace::Constant;
    instance_->stage ? receive_stage_parameters() : receive_kernel_parameters();
  } else {
    receive_parameters();
  }
  lower_block(instance_->block);
  if (!is_reachable_) return;
  builder.set_location(tree().file->locate(tree().tokens[tree()[instance_->block].last_token].offset));
  if (convention_->result.type == kVoidType) {
    builder.return_values({});
  } else {
    builder.insert({Op::Unreachable});
  }
}

void BodyLowerer::lower_block(NodeId block) {
  const u32 defer_count = static_cast<u32>(defers_.size());
  const size_t slot_count = used_slots_.size();
  const size_t outer_kept = kept_slots_;
  const NodeId outer = std::exchange(block_, block);
  for (const NodeId statement : tree().children(block)) {
    if (!is_reachable_) break;
    const size_t statement_slots = used_slots_.size();
    lower_statement(statement);
    release_slots(std::max(statement_slots, kept_slots_));
  }
  run_defers(defer_count);
  defers_.resize(defer_count);
  release_slots(slot_count);
  kept_slots_ = outer_kept;
  block_ = outer;
}

// Each way out of a block gets its own copy of the deferred code.
void BodyLowerer::run_defers(u32 down_to) {
  constexpr u32 kMostNodes = 2'000'000;
  for (size_t i = defers_.size(); i > down_to && is_reachable_; --i) {
    const size_t defer_count = defers_.size();
    deferred_nodes_ += tree().subtree(defers_[i - 1]).size();
    if (deferred_nodes_ > kMostNodes) {
      throw LimitPassed(tree().file->locate(tree().span(defers_[i - 1]).begin),
                        "deferred code is copied for each way out of its block, and this function has too many copies",
                        "put the code with the many exits into a function of its own");
    }
    lower_statement(defers_[i - 1]);
    run_defers(static_cast<u32>(defer_count));
    defers_.resize(defer_count);
  }
}

void BodyLowerer::lower_statement(NodeId node) {
  locate(node);
  switch (tree().kind(node)) {
    case NodeKind::Block: return lower_block(node);
    case NodeKind::Let:
    case NodeKind::Var: return lower_declaration(node);
    case NodeKind::Const: return;
    case NodeKind::Assign: return lower_assignment(node);
    case NodeKind::Discard: evaluate(tree().child(node, 0)); return;
    case NodeKind::If: return lower_if(node, nullptr);
    case NodeKind::When:
      if (facts(node).node()) lower_block(facts(node).node());
      return;
    case NodeKind::While: return lower_while(node);
    case NodeKind::ForRange: return lower_for_range(node);
    case NodeKind::ForEach: return lower_for_each(node);
    case NodeKind::Labeled: return lower_statement(tree().child(node, 0));
    case NodeKind::Match: return lower_match(node, nullptr);
    case NodeKind::LetElse: return lower_let_else(node);
    case NodeKind::Return: return lower_return(node);
    case NodeKind::Break:
    case NodeKind::Continue: return lower_jump(node);
    case NodeKind::Defer: return defers_.push_back(tree().child(node, 0));
    default: evaluate(node);
  }
}

void BodyLowerer::lower_declaration(NodeId node) {
  const NodeId value = tree().child(node, 1);
  if (facts(node).meaning != Meaning::Local) {
    if (value) evaluate(value);
    return;
  }
  const LocalId id = facts(node).local();
  const Local& local = instance_->body[id];
  if (shapes_.is_split(local.type) && (value || !local.is_address_taken)) {
    return declare_local(node, value ? evaluate(value) : zero_operand(local.type));
  }
  Place slot = temporary(local.type);
  keep_slots();
  if (value) {
    evaluate_into(slot, value);
  } else {
    write_zero(slot);
  }
  slot.is_stable = !local.is_mutable || !local.is_address_taken;
  locals_[id] = slot;
  show_to_debugger(id);
}

void BodyLowerer::declare_local(NodeId declaration, const Operand& value) {
  if (facts(declaration).meaning == Meaning::Local) declare_local(facts(declaration).local(), value);
}

// A value in memory becomes the local's own.
void BodyLowerer::declare_local(LocalId id, const Operand& value) {
  const Local& local = instance_->body[id];
  if (shapes_.is_split(local.type) && local.is_address_taken) {
    locals_[id] = temporary(local.type);
    write(locals_[id], value);
    locals_[id].is_stable = !local.is_mutable;
  } else {
    locals_[id] = hold(local.type, value);
  }
  if (locals_[id].is_in_memory()) keep_slots();
  show_to_debugger(id);
}

void BodyLowerer::declare_local(NodeId declaration, const Place& original) {
  if (facts(declaration).meaning != Meaning::Local) return;
  declare_local(declaration, read(shapes_.is_split(original.type) ? original : copy_of(original)));
}

void BodyLowerer::lower_assignment(NodeId node) {
  const NodeId target = tree().without_parens(tree().child(node, 0));
  const NodeId value_node = tree().child(node, 1);
  const SourceTypeId type = facts(target).type;
  if (!shapes_.is_split(type)) return assign_in_memory(target, value_node);

  Operand value = evaluate(value_node);
  if (is_lane(target)) return assign_lane(node, target, value[0]);
  const Place to = place(target);
  if (tree()[node].op != TokenKind::Equal) {
    locate(node);
    value = Operand(apply_operator(tree()[node].op, type, read(to)[0], type_of(value_node), value[0]));
  }
  write(to, value);
}

// A literal of values in registers needs no temporary, which might be larger than the stack. False for any other.
bool BodyLowerer::assign_in_place(NodeId target, NodeId value) {
  const std::span<const NodeId> parts = tree().children(value);
  const auto is_split = [&](NodeId part) { return shapes_.is_split(type_of(part)); };
  if (tree().kind(value) == NodeKind::ArrayRepeat && is_split(parts[0])) {
    const Operand element = evaluate(parts[0]);
    write_repeated(place(target), element);
    return true;
  }
  if (tree().kind(value) != NodeKind::StructLiteral || !std::ranges::all_of(parts.subspan(1), is_split)) return false;
  const std::span<const Field> fields = types_.fields(type_of(value));
  std::vector<Operand> values;
  for (const NodeId given : parts.subspan(1)) values.push_back(evaluate(tree().child(given, 0)));
  const Place to = place(target);
  if (values.size() < fields.size()) write_zero(to);
  for (size_t i = 0; i < values.size(); ++i) write(field_of(to, fields[facts(parts[1 + i]).position()]), values[i]);
  return true;
}

void BodyLowerer::assign_in_memory(NodeId target, NodeId value) {
  if (facts(value).meaning == Meaning::Constant) return write_constant(place(target), facts(value).constant());
  if (assign_in_place(target, tree().without_parens(value))) return;
  Place from = place(value);
  if (!from.is_stable && has_call(target)) from = stable(from);
  copy_bytes(place(target).address, from.address, types_[from.type].size);
}

// A vector in a variable takes a lane at a varying position by way of memory.
void BodyLowerer::assign_lane(NodeId assignment, NodeId target, ValueId value) {
  const Place vector = place(tree().child(target, 0));
  const SourceType& type = types_[vector.type];
  const ValueId index = index_value(tree().child(target, 1));
  locate(target);
  check_bounds(Op::LtU, index, word(type.count), TrapReason::Index);
  const std::optional<i64> lane = body().integer_constant(index);
  const bool stays_in_register = !vector.is_in_memory() && lane && static_cast<u64>(*lane) < type.count;

  const Place memory = stays_in_register ? vector : in_memory(vector);
  const Place element = stays_in_register ? Place{} : element_at({type.element, memory.address}, index);
  if (tree()[assignment].op != TokenKind::Equal) {
    locate(assignment);
    const ValueId old = stays_in_register
                            ? builder_->emit(Op::VExtract, shapes_.value_type(type.element), {read(vector)[0]}, *lane)
                            : read(element)[0];
    value = apply_operator(tree()[assignment].op, type.element, old, type_of(tree().child(assignment, 1)), value);
  }
  if (stays_in_register) {
    const TypeId vector_type = shapes_.value_type(vector.type);
    return write(vector, Operand(builder_->emit(Op::VInsert, vector_type, {read(vector)[0], value}, *lane)));
  }
  write(element, Operand(value));
  if (!vector.is_in_memory()) write(vector, read(memory));
}

void BodyLowerer::lower_return(NodeId node) {
  const NodeId value = tree().child(node, 0);
  if ((tree()[node].flags & kIsTail) != 0 && !instance_->is_for_gpu)
    return lower_tail_call(tree().without_parens(value));
  const Place result = result_place();
  if (value) evaluate_into(result, value);
  return_from(result);
}

}  // namespace nx::front::lowering
