// frontend/lower/match.cpp: `match`, and the tags and payloads of enums. A `match` is one `switch` to the first arm
// that may fit; only where that has a guard or nested patterns, and fails, are the later arms tried in turn.
// Cost: n log n in its patterns.
#include <algorithm>
#include <set>

#include "frontend/lower/body_lowerer.h"
#include "frontend/lower/repack.h"

namespace nx::front::lowering {
namespace {

constexpr u32 kNoArm = ~u32{0};

std::span<const NodeId> patterns_of(const SyntaxTree& tree, NodeId arm) { return tree.arm_parts(arm).patterns; }

// Where a pattern's integers begin, or just after they end.
struct Boundary {
  i128 at = 0;
  u32 arm = 0;
  bool opens = false;
};

// A switch reads its operand as signed, so the upper half of an unsigned type comes before the lower.
void add_boundaries(std::vector<Boundary>& boundaries, const Interval& interval, u32 bits, u32 arm) {
  const auto add = [&](i128 low, i128 high) {
    boundaries.push_back({low, arm, true});
    boundaries.push_back({high + 1, arm, false});
  };
  const i64 low = sign_extend(interval.low, bits);
  const i64 high = sign_extend(interval.high, bits);
  if (low <= high) return add(low, high);
  const i128 half = i128{1} << (bits - 1);
  add(low, half - 1);
  add(-half, high);
}

// `added` lies after all of `cases`.
void append_case(std::vector<SwitchCase>& cases, SwitchCase added) {
  if (!cases.empty() && cases.back().successor == added.successor && cases.back().high + 1 == added.low) {
    cases.back().high = added.high;
  } else {
    cases.push_back(added);
  }
}

// Option and Result have no layout that a program may rely on, so their tag is always a variant's.
bool has_trusted_tag(const Program& program, SourceTypeId type) {
  return program.declarations[program.types[type].declaration].file == program.prelude_file;
}

}  // namespace

// In the cases that these two find, `successor` is the position of an arm.
void BodyLowerer::find_enum_cases(SourceTypeId type, std::span<const NodeId> arms, std::vector<SwitchCase>& cases) {
  const std::span<const Variant> variants = types_.variants(type);
  std::vector<SwitchCase> by_variant;
  for (const Variant& variant : variants) {
    const i64 number = sign_extend(variant.number, 8 * types_[types_[type].element].size);
    by_variant.push_back({number, number, kNoArm});
  }
  u32 wildcard = kNoArm;
  for (u32 arm = 0; arm < arms.size(); ++arm) {
    for (const NodeId pattern : patterns_of(tree(), arms[arm])) {
      const bool is_variant = facts(pattern).meaning == Meaning::Variant;
      u32& first = is_variant ? by_variant[facts(pattern).position()].successor : wildcard;
      first = std::min(first, arm);
    }
  }
  std::sort(by_variant.begin(), by_variant.end(), [](SwitchCase a, SwitchCase b) { return a.low < b.low; });
  for (const SwitchCase found : by_variant) {
    append_case(cases, {found.low, found.high, std::min(found.successor, wildcard)});
  }
}

// Gives the arm of `_`.
u32 BodyLowerer::find_integer_cases(SourceTypeId type, std::span<const NodeId> arms, std::vector<SwitchCase>& cases) {
  std::vector<Boundary> boundaries;
  u32 wildcard = kNoArm;
  for (u32 arm = 0; arm < arms.size() && wildcard == kNoArm; ++arm) {
    for (const NodeId pattern : patterns_of(tree(), arms[arm])) {
      if (facts(pattern).meaning != Meaning::Interval) {
        wildcard = arm;
      } else if (const Interval& interval = program_.intervals[facts(pattern).interval()]; !interval.is_empty) {
        add_boundaries(boundaries, interval, 8 * types_[type].size, arm);
      }
    }
  }
  std::sort(boundaries.begin(), boundaries.end(), [](const Boundary& a, const Boundary& b) { return a.at < b.at; });
  std::multiset<u32> open_arms;
  for (size_t i = 0; i + 1 < boundaries.size(); ++i) {
    const Boundary& boundary = boundaries[i];
    if (boundary.opens) {
      open_arms.insert(boundary.arm);
    } else {
      open_arms.erase(open_arms.find(boundary.arm));
    }
    const i128 end = boundaries[i + 1].at;
    if (end == boundary.at || open_arms.empty() || *open_arms.begin() == wildcard) continue;
    append_case(cases, {static_cast<i64>(boundary.at), static_cast<i64>(end - 1), *open_arms.begin()});
  }
  return wildcard;
}

// The arms after a guard test the value as it was before, even if that guard changes it. `&name` needs the original.
Place BodyLowerer::match_subject(NodeId match) {
  const NodeId node = tree().child(match, 0);
  const Place subject = subject_place(node);
  if (subject.is_stable || facts(node).conversion == Conversion::InPlace) return subject;
  const auto may_change_it = [&](NodeId arm) {
    const NodeId guard = tree().arm_parts(arm).guard;
    return guard && has_call(guard);
  };
  return std::ranges::any_of(tree().children(match).subspan(1), may_change_it) ? copy_of(subject) : subject;
}

void BodyLowerer::lower_match(NodeId node, const Place* result) {
  const std::span<const NodeId> arms = tree().children(node).subspan(1);
  const Place subject = match_subject(node);
  locate(node);
  const JoinId join = variables_.open();
  // One more, for a value that fits no arm.
  std::vector<ArmBlocks> blocks(arms.size() + 1);
  if (subject.type == kStrType || subject.type == kBoolType) {
    blocks[0].untested = body().add_block();
    builder_->jump(blocks[0].untested);
  } else {
    const BlockId header = builder_->block();
    dispatch_to_arms(node, subject, blocks);
    if (body().successors(header).size() > 1) variables_.name_as_merge_of(join, header);
  }
  for (size_t arm = 0; arm < arms.size(); ++arm) {
    lower_arm(arms[arm], subject, std::span(blocks).subspan(arm), result);
    arrive(join);
    variables_.rewind();
  }
  for (const BlockId block : {blocks.back().untested, blocks.back().dispatched}) {
    locate(node);
    if (block && enter(block)) trap(TrapReason::Enum, {});
  }
  close_join();
}

// Whether the arm may be passed over although one of its outermost patterns fits.
bool BodyLowerer::may_fail(NodeId arm) const {
  const ArmParts parts = tree().arm_parts(arm);
  const auto has_inner_test = [&](NodeId pattern) {
    return std::ranges::any_of(payload_patterns(pattern), [&](NodeId part) { return is_test(part); });
  };
  return parts.guard || std::ranges::any_of(parts.patterns, has_inner_test);
}

// `blocks` starts with this arm's.
void BodyLowerer::lower_arm(NodeId arm, const Place& subject, std::span<ArmBlocks> blocks, const Place* result) {
  const ArmParts parts = tree().arm_parts(arm);
  const auto next_arm = [&] {
    return blocks[1].untested ? blocks[1].untested : blocks[1].untested = body().add_block();
  };
  const bool tests_payloads = parts.patterns.size() > 1 && may_fail(arm);
  is_reachable_ = false;
  if (blocks[0].untested && enter(blocks[0].untested)) {
    if (!blocks[0].dispatched) blocks[0].dispatched = body().add_block();
    for (size_t i = 0; i < parts.patterns.size() && is_reachable_; ++i) {
      const BlockId other = body().add_block();
      if (is_test(parts.patterns[i])) go_on_if(matches(parts.patterns[i], subject), other);
      if (tests_payloads) test_payload(parts.patterns[i], subject, other);
      builder_->jump(blocks[0].dispatched);
      enter(other);
    }
    if (is_reachable_) builder_->jump(next_arm());
  }
  if (!blocks[0].dispatched || !enter(blocks[0].dispatched)) return;
  if (parts.patterns.size() == 1 && may_fail(arm)) test_payload(parts.patterns[0], subject, next_arm());
  bind_payload(parts.patterns[0], subject);
  if (parts.guard) go_on_if(scalar(parts.guard), next_arm());
  lower_branch(result != nullptr ? tree().arm_value(arm) : parts.body, result);
}

void BodyLowerer::dispatch_to_arms(NodeId node, const Place& subject, std::span<ArmBlocks> blocks) {
  const std::span<const NodeId> arms = tree().children(node).subspan(1);
  const ValueId tag = tag_of(subject);
  std::vector<SwitchCase> cases;
  u32 default_arm = kNoArm;
  if (!types_.is_enum(subject.type)) {
    default_arm = find_integer_cases(subject.type, arms, cases);
  } else {
    find_enum_cases(subject.type, arms, cases);
    if (has_trusted_tag(program_, subject.type)) {
      default_arm = cases.back().successor;
      cases.pop_back();
    }
  }

  const auto entry_of = [&](u32 arm) {
    if (arm == kNoArm) return blocks.back().dispatched = body().add_block();
    // The switch does not say which of several patterns fitted.
    const bool starts_over = patterns_of(tree(), arms[arm]).size() > 1 && may_fail(arms[arm]);
    return (starts_over ? blocks[arm].untested : blocks[arm].dispatched) = body().add_block();
  };
  std::vector<BlockId> successors{entry_of(default_arm)};
  std::vector<u32> successor_of(arms.size(), kNoArm);
  if (default_arm != kNoArm) successor_of[default_arm] = 0;
  for (SwitchCase& found : cases) {
    u32& successor = successor_of[found.successor];
    if (successor == kNoArm) {
      successor = static_cast<u32>(successors.size());
      successors.push_back(entry_of(found.successor));
    }
    found.successor = successor;
  }
  dispatch(tag, successors, cases);
}

void BodyLowerer::dispatch(ValueId tag, std::span<const BlockId> successors, std::span<const SwitchCase> cases) {
  if (cases.empty()) return builder_->jump(successors[0]);
  if (cases.size() > 1 || cases[0].low != cases[0].high) return builder_->switch_on(tag, successors, cases);
  const ValueId is_equal = builder_->compare(Op::Eq, tag, builder_->constant(body().type_of(tag), cases[0].low));
  builder_->branch(is_equal, successors[1], successors[0]);
}

ValueId BodyLowerer::is_between(ValueId value, u64 low, u64 high) {
  const TypeId type = body().type_of(value);
  if (low == high) return builder_->compare(Op::Eq, value, body().constant(type, low));
  const ValueId distance = low == 0 ? value : builder_->binary(Op::Sub, value, body().constant(type, low));
  return builder_->compare(Op::LeU, distance, body().constant(type, high - low));
}

// An integer or plain enum is its own tag.
ValueId BodyLowerer::tag_of(const Place& subject) {
  if (!subject.is_in_memory()) return variables_[subject.variables];
  const SourceTypeId type = types_.is_enum(subject.type) ? types_[subject.type].element : subject.type;
  return builder_->load(shapes_.value_type(type), subject.address.pointer, subject.address.offset);
}

// Of an enum in variables, it is a copy.
Place BodyLowerer::payload_of(const Place& subject, const Field& field) {
  if (subject.is_in_memory()) return {field.type, {}, subject.address + field.offset, subject.is_stable};
  return hold(field.type,
              repack(*builder_, shapes_.parts(subject.type), read(subject), shapes_.parts(field.type), field.offset));
}

// It is the integer's value that must be a variant's, not what would be left of it in the enum's own width.
ValueId BodyLowerer::is_variant_number(ValueId value, SourceTypeId from, SourceTypeId enum_type) {
  std::vector<i128> numbers;
  for (const Variant& variant : types_.variants(enum_type)) {
    const i128 number = integer_of(types_[enum_type], variant.number);
    if (bounds_of(types_[from]).contains(number)) numbers.push_back(number);
  }
  std::sort(numbers.begin(), numbers.end());
  ValueId is_valid;
  for (size_t first = 0, last = 0; first < numbers.size(); first = ++last) {
    while (last + 1 < numbers.size() && numbers[last + 1] == numbers[last] + 1) ++last;
    const ValueId in_run = is_between(value, static_cast<u64>(numbers[first]), static_cast<u64>(numbers[last]));
    is_valid = is_valid ? builder_->binary(Op::Or, is_valid, in_run) : in_run;
  }
  return is_valid ? is_valid : builder_->constant(kBool, 0);
}

}  // namespace nx::front::lowering
