// frontend/lower/patterns.cpp: testing a value against a pattern, binding the pattern's names, and `let ... else`.
// All tests come before any binding, so a pattern that fails has changed nothing.
#include "frontend/lower/body_lowerer.h"

namespace nx::front::lowering {

std::span<const NodeId> BodyLowerer::payload_patterns(NodeId pattern) const {
  const bool has_payload = facts(pattern).meaning == Meaning::Variant && tree().kind(pattern) == NodeKind::Call;
  return has_payload ? tree().arguments(pattern) : std::span<const NodeId>();
}

Place BodyLowerer::payload_place(NodeId pattern, size_t position, const Place& subject) {
  return payload_of(subject, types_.payload(types_.variants(subject.type)[facts(pattern).position()])[position]);
}

// Of the pattern itself, whatever those in its payload say.
ValueId BodyLowerer::matches(NodeId pattern, const Place& subject) {
  const NodeFacts& found = facts(pattern);
  if (!is_test(pattern)) return builder_->constant(kBool, 1);
  if (found.meaning == Meaning::TextPattern) {
    return call_runtime(RuntimeFunction::TextEqual, {read(subject), constant_operand(found.constant())})[0];
  }
  const ValueId tag = tag_of(subject);
  if (found.meaning == Meaning::Constant) {
    return program_.constants[found.constant()].is_zero ? builder_->emit(Op::Not, kBool, {tag}) : tag;
  }
  if (found.meaning == Meaning::Variant) {
    const u64 number = types_.variants(subject.type)[found.position()].number;
    return is_between(tag, number, number);
  }
  const Interval& interval = program_.intervals[found.interval()];
  return interval.is_empty ? builder_->constant(kBool, 0) : is_between(tag, interval.low, interval.high);
}

void BodyLowerer::go_on_if(ValueId condition, BlockId if_false) {
  const BlockId if_true = body().add_block();
  builder_->branch(condition, if_true, if_false);
  enter(if_true);
}

// Goes on where the payload fits. The subject is known to be the pattern's variant.
void BodyLowerer::test_payload(NodeId pattern, const Place& subject, BlockId if_false) {
  const std::span<const NodeId> parts = payload_patterns(pattern);
  for (size_t i = 0; i < parts.size(); ++i) {
    if (!is_test(parts[i])) continue;
    const Place part = payload_place(pattern, i, subject);
    go_on_if(matches(parts[i], part), if_false);
    test_payload(parts[i], part, if_false);
  }
}

void BodyLowerer::bind_payload(NodeId pattern, const Place& subject) {
  const std::span<const NodeId> parts = payload_patterns(pattern);
  for (size_t i = 0; i < parts.size(); ++i) {
    const bool points = facts(parts[i]).meaning == Meaning::None && tree().kind(parts[i]) == NodeKind::Unary;
    if (points || facts(parts[i]).meaning == Meaning::Local) {
      bind(parts[i], payload_place(pattern, i, subject));
    } else if (!payload_patterns(parts[i]).empty()) {
      bind_payload(parts[i], payload_place(pattern, i, subject));
    }
  }
}

// `name` gets a copy, and `&name` the address.
void BodyLowerer::bind(NodeId name, const Place& value) {
  if (tree().kind(name) != NodeKind::Unary) return declare_local(name, value);
  declare_local(tree().child(name, 0), Operand(pointer_to(in_memory(value).address)));
  keep_slots();
}

// Goes on where a LetCondition's pattern fits. Gives the subject.
Place BodyLowerer::test_pattern(NodeId condition, JoinId join, BlockId if_false) {
  const NodeId pattern = tree().child(condition, 0);
  const Place subject = subject_place(tree().child(condition, 1));
  const ValueId fits = matches(pattern, subject);
  const BlockId header = builder_->block();
  go_on_if(fits, if_false);
  if (join) variables_.name_as_merge_of(join, header);
  test_payload(pattern, subject, if_false);
  return subject;
}

Place BodyLowerer::subject_place(NodeId node) {
  Place subject = place(node);
  subject.type = type_of(node);
  return subject;
}

void BodyLowerer::lower_let_else(NodeId node) {
  const NodeId condition = tree().child(node, 0);
  const JoinId join = variables_.open();
  const BlockId if_false = body().add_block();
  const Place subject = test_pattern(condition, join, if_false);
  const BlockId if_true = builder_->block();
  enter(if_false);
  lower_block(tree().child(node, 1));
  variables_.rewind();
  enter(if_true);
  arrive(join);
  close_join();
  bind_payload(tree().child(condition, 0), subject);
}

}  // namespace nx::front::lowering
