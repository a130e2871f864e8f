// frontend/check/statements.cpp: bodies and their statements, and where control can go.
#include "frontend/check/body_checker.h"

namespace nx::front {

void BodyChecker::check_body(InstanceId instance) {
  const NodeId node = program_.instances[instance].node;
  const NodeId block = program_.instances[instance].block;
  const SourceTypeId type = program_.instances[instance].type;
  if (!block || type == kErrorType) return;
  // What follows from a statement that did not parse is not worth a message, but an editor still wants its names.
  const bool is_broken = (tree_[block].flags & kHasError) != 0;
  if (is_broken && !checker_.has_index()) return;
  const bool was_sketching = std::exchange(checker_.is_sketching, checker_.is_sketching || is_broken);
  const IdRange<NodeId> nodes = tree_.subtree(node);
  tree_.prefetch(nodes);
  facts_ = program_.arena.array<NodeFacts>(nodes.size());
  first_node_ = nodes.first;
  instance_ = instance;
  result_ = element_of(type);
  target_.features = program_.instances[instance].features;
  if (program_.instances[instance].is_for_gpu) target_ = kGpuTarget;

  const Scope scope(*this);
  for (size_t at = 0; at < types_.parameters(type).size(); ++at) {
    declare_local(tree_.function_parts(node).parameters[at], types_.parameters(type)[at]);
  }
  if (check_block(block)) check_end_of_body(block);
  program_.instances[instance].body = finish_facts();
  checker_.is_sketching = was_sketching;
}

// Control can reach it.
void BodyChecker::check_end_of_body(NodeId block) {
  const Site end{tree_.token_span(tree_[block].last_token), origin_};
  const NodeId function = program_.instances[instance_].node;
  if (program_.instances[instance_].never_returns) {
    checker_.error(end, kNeverReturns, {tree_.name(function)})
        .with_fix("end it with `panic(...)`, or with `terminate(...)` of std/os.nx");
  } else if (result_ != kVoidType) {
    const NodeList statements = tree_.children(block);
    const bool ends_in_call =
        !statements.empty() && tree_.kind(statements.back()) == NodeKind::Call && type_of(statements.back()) == result_;
    checker_.error(end, kMissingReturn, {tree_.name(function), result_})
        .with_fix(ends_in_call ? "write `return` before the last call"
                               : "add a `return`, or a `panic(...)` if this is never reached");
  }
}

// Marks what lies below a constant as not evaluated, from the root down.
BodyFacts BodyChecker::finish_facts() {
  for (size_t at = facts_.size(); at-- > 0;) {
    if (facts_[at].meaning != Meaning::Constant && facts_[at].meaning != Meaning::Untyped) continue;
    const NodeId node(first_node_ + static_cast<u32>(at));
    if (tree_.children(node).empty()) continue;
    for (const size_t first = tree_.subtree(node).first - first_node_; at > first;)
      facts_[--at].meaning = Meaning::Untyped;
  }
  return {first_node_, facts_, program_.arena.copy<Local>({locals_.begin(), locals_.end()}),
          program_.arena.copy<SourceLoop>({loops_.begin(), loops_.end()})};
}

bool BodyChecker::check_block(NodeId block) {
  const Scope scope(*this);
  bool reaches_end = true;
  bool is_next_dead = false;
  for (const NodeId statement : tree_.children(block)) {
    if (is_next_dead) warning(statement, kUnreachableCode).with_fix("remove it");
    const u32 choices = choices_made_;
    const bool goes_on = check_statement(statement);
    is_next_dead = reaches_end && !goes_on && choices == choices_made_;
    reaches_end &= goes_on;
  }
  return reaches_end;
}

bool BodyChecker::check_statement(NodeId node) {
  switch (tree_.kind(node)) {
    case NodeKind::Error: return true;
    case NodeKind::Block: return check_block(node);
    case NodeKind::Let:
    case NodeKind::Var:
    case NodeKind::Const: check_binding(node); return true;
    case NodeKind::LetElse: check_let_else(node); return true;
    case NodeKind::Assign: check_assignment(node); return true;
    case NodeKind::Discard: {
      const NodeId value = tree_.child(node, 0);
      if (const SourceTypeId type = check(value); type != kVoidType) close(value, type);
      return true;
    }
    case NodeKind::If: return check_if(node);
    case NodeKind::When: {
      const std::optional<NodeId> block = choose_branch(node);
      ++choices_made_;
      if (checker_.warns_in(file())) use_names_in(node);
      record(node, kVoidType, Meaning::Branch, block.value_or(NodeId()).index);
      return block && (!*block || check_block(*block));
    }
    case NodeKind::While:
    case NodeKind::ForRange:
    case NodeKind::ForEach: return check_loop(node, {});
    case NodeKind::Labeled: return check_loop(tree_.child(node, 0), tree_.name(node));
    case NodeKind::Match: return check_match(node);
    case NodeKind::Return: check_return(node); return false;
    case NodeKind::Break:
    case NodeKind::Continue: check_jump(node); return false;
    case NodeKind::Defer: check_defer(node); return true;
    default: return check_expression_statement(node);
  }
}

bool BodyChecker::check_expression_statement(NodeId node) {
  const SourceTypeId type = check(node);
  const NodeId bare = tree_.without_parens(node);
  if (type == kErrorType) return false;
  const bool is_void_choice =
      type == kVoidType && (tree_.kind(bare) == NodeKind::IfValue || tree_.kind(bare) == NodeKind::MatchValue);
  if (tree_.kind(bare) != NodeKind::Call && tree_.kind(bare) != NodeKind::Try && !is_void_choice) {
    const bool is_result = result_ != kVoidType && converts(node, result_);
    error(node, kUnusedValue)
        .with_fix(tree_[bare].op == TokenKind::EqualEqual && !is_result ? "to assign, write `=`"
                  : is_result                                 ? "to make it the result, write `return` before it"
                  : kind_of(type) == SourceTypeKind::Function ? "to call it, add `()`"
                                                              : "to discard it, write `_ =` before it");
    return !is_result;
  }
  if (checker_.is_result(type))
    error(node, kDroppedResult).with_fix("handle it with `match`, pass it on with `?`, or discard it with `_ =`");
  if (is_open(type)) close(node, type);
  return !leaves(node);
}

void BodyChecker::check_binding(NodeId node) {
  const NodeId value = tree_.child(node, 1);
  SourceTypeId type = tree_.child(node, 0) ? resolve_type(tree_.child(node, 0)) : SourceTypeId();
  if (tree_.kind(node) == NodeKind::Const) {
    const Known known = check_constant(value, type);
    record(node, known.type, Meaning::Untyped);
    return bind({tree_.name(node), BindingKind::Constant, node, known});
  }
  if (value && type) check_as(value, type);
  if (!type) type = check_value(value);
  declare_local(node, type, tree_.kind(node) == NodeKind::Var);
}

void BodyChecker::check_assignment(NodeId node) {
  const NodeId place = tree_.child(node, 0);
  const NodeId value = tree_.child(node, 1);
  const SourceTypeId type = check_value(place);
  if (type == kErrorType || !check_assignable(place)) return void(check(value, kErrorType));
  if (tree_[node].op == TokenKind::Equal) return void(check_as(value, type));
  const SourceTypeId result = check_right_operand(node, type);
  if (result != type) error_at(node, kTypeMismatch, {type, result});
}

// The names of a `let` go into the current scope.
void BodyChecker::check_condition(NodeId node) {
  if (tree_.kind(node) != NodeKind::LetCondition) return void(check_as(node, kBoolType));
  check_pattern(tree_.child(node, 0), check_subject(tree_.child(node, 1)), {tree_.child(node, 1)});
  record(node, kBoolType);
}

bool BodyChecker::check_if(NodeId node) {
  const NodeList parts = tree_.children(node);
  bool reaches_end = parts.size() % 2 == 0;
  for (size_t at = 0; at < parts.size(); at += 2) {
    const Scope scope(*this);
    if (at + 1 < parts.size()) check_condition(parts[at]);
    reaches_end |= check_block(parts[std::min(at + 1, parts.size() - 1)]);
  }
  return reaches_end;
}

bool BodyChecker::check_loop(NodeId node, NameId label) {
  const Scope scope(*this);
  const NodeList parts = tree_.children(node);
  if (tree_.kind(node) == NodeKind::ForRange) check_range_header(node);
  if (tree_.kind(node) == NodeKind::ForEach) check_each_header(node);
  const SourceLoopId loop = loops_.add();
  record(node, kVoidType, Meaning::Loop, loop.index);
  open_loops_.push_back({loop, label, true});
  if (tree_.kind(node) == NodeKind::While) check_condition(parts[0]);
  open_loops_.back().is_in_condition = false;
  check_block(parts.back());
  loops_[loop].assigned = program_.arena.copy<LocalId>(open_loops_.back().assigned);
  open_loops_.pop_back();
  const bool is_endless =
      tree_.kind(node) == NodeKind::While && is_constant(parts[0]) && constant_at(parts[0]).bits != 0;
  return !is_endless || loops_[loop].has_break;
}

void BodyChecker::check_range_header(NodeId node) {
  const NodeList bounds = tree_.children(tree_.child(node, 1));
  const NodeId step = tree_.child(node, 2);
  SourceTypeId type = check_alike(bounds, {});
  const SourceTypeId step_type = step ? check(step, is_open(type) ? SourceTypeId() : type) : kUntypedInteger;
  if (type == kUntypedInteger) type = kind_of(step_type) == SourceTypeKind::Integer ? step_type : kI64Type;
  if (kind_of(type) != SourceTypeKind::Integer) {
    error(tree_.child(node, 1), kNeedsInteger, {"the bound of a range", type});
    type = kErrorType;
  }
  for (const NodeId bound : bounds) coerce(bound, type);
  if (step) coerce(step, type);
  declare_local(tree_.child(node, 0), type);
}

void BodyChecker::check_each_header(NodeId node) {
  const NodeId subject = tree_.child(node, 2);
  const SourceTypeId type = check_value(subject);
  const bool is_sequence = kind_of(type) == SourceTypeKind::Array || kind_of(type) == SourceTypeKind::Slice;
  if (!is_sequence) {
    error(subject, kCannotIterate, {type})
        .with_fix(kind_of(type) == SourceTypeKind::Integer ? "to count, write `0..n`" : sequence_advice(type));
  }
  if (tree_.child(node, 0)) declare_local(tree_.child(node, 0), kI64Type);
  const NodeId element = tree_.child(node, 1);
  if (tree_.kind(element) == NodeKind::Name)
    return void(declare_local(element, is_sequence ? element_of(type) : kErrorType));
  const bool is_array = kind_of(type) == SourceTypeKind::Array;
  const bool is_const = is_array ? !place_of(subject).is_writable : types_[type].is_const;
  if (is_array) point_into(subject);
  declare_local(tree_.child(element, 0), type_table_.pointer_to(is_sequence ? element_of(type) : kErrorType, is_const));
}

void BodyChecker::check_jump(NodeId node) {
  const NodeId label = tree_.child(node, 0);
  size_t count = open_loops_.size();
  while (label && count > 0 && open_loops_[count - 1].label != tree_.name(label)) --count;
  if (count == 0 && label) {
    NearestName nearest(tree_.text(label));
    for (const OpenLoop& open : open_loops_) nearest.consider(open.label ? program_.names[open.label] : "");
    error(label, kUnknownLabel, {tree_.name(label)}).with_fix(did_you_mean(nearest));
  } else if (count == 0) {
    error(node, kJumpOutsideLoop, {tree_[node].op});
  } else if (count <= loops_around_defer_) {
    check_may_return(node);
  } else if (open_loops_[count - 1].is_in_condition) {
    error(node, kJumpInCondition, {tree_[node].op});
  } else {
    const SourceLoopId loop = open_loops_[count - 1].loop;
    (tree_.kind(node) == NodeKind::Break ? loops_[loop].has_break : loops_[loop].has_continue) = true;
    record(node, kVoidType, Meaning::Loop, loop.index);
  }
}

bool BodyChecker::check_may_return(NodeId node) {
  if (defer_) error_at(node, kJumpOutOfDefer, {tree_[node].op}).with_note(site(defer_).span, "the `defer` is here");
  return !defer_;
}

void BodyChecker::check_return(NodeId node) {
  const NodeId value = tree_.child(node, 0);
  if (!check_may_return(node)) return check_loosely(value ? tree_.children(node) : NodeList());
  if (!value) {
    if (result_ != kVoidType) error(node, kReturnNeedsValue, {result_});
  } else if (result_ != kVoidType) {
    if (check_as(value, result_)) check_escape(value);
  } else if (const SourceTypeId type = check(value); type != kVoidType) {
    const SourceTypeId shown = type == kUntypedInteger ? kI64Type : type == kUntypedFloat ? kF64Type : type;
    error(value, kReturnHasValue, {shown}).with_fix(say("write `-> {}` after the function's parameters", {shown}));
    return;
  }
  if (program_.instances[instance_].never_returns && !(value && leaves(value))) {
    error(node, kNeverReturns, {tree_.name(program_.instances[instance_].node)});
  }
  if ((tree_[node].flags & kIsTail) != 0) check_tail_call(node);
}

void BodyChecker::check_tail_call(NodeId node) {
  const NodeId call = tree_.child(node, 0) ? tree_.without_parens(tree_.child(node, 0)) : node;
  const NodeFacts found = facts(call);
  const bool is_named = found.meaning == Meaning::CallFunction || found.meaning == Meaning::CallMethod;
  if (found.type == kErrorType) return;
  if (!is_named && found.meaning != Meaning::CallPointer) return void(error(call, kTailNeedsCall));
  const SourceTypeId own = program_.instances[instance_].type;
  const SourceTypeId callee = is_named ? program_.instances[found.instance()].type : type_of(tree_.child(call, 0));
  if (callee != own) return void(error(call, kTailCallType, {callee, own}));
  for (const SourceTypeId parameter : types_.parameters(own)) {
    if (!types_.is_scalar(parameter))
      return void(error(call, kTailCallParameter, {parameter}).with_fix("pass a pointer to it"));
  }
  if (pending_defers_ > 0) error(node, kTailCallDefer).with_fix("end the block with the `defer` before the call");
  program_.instances[instance_].makes_tail_call = true;
  if (is_named) program_.instances[found.instance()].is_tail_called = true;
}

void BodyChecker::check_defer(NodeId node) {
  const NodeId outer = std::exchange(defer_, node);
  const u32 outer_loops = std::exchange(loops_around_defer_, static_cast<u32>(open_loops_.size()));
  {
    const Scope scope(*this);
    check_statement(tree_.child(node, 0));
  }
  defer_ = outer;
  loops_around_defer_ = outer_loops;
  ++pending_defers_;
}

}  // namespace nx::front
