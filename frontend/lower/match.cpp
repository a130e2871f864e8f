// frontend/lower/match.cpp: `match`, the patterns of `if let` and `while let`, and the tags and payloads of enums.
// A `match` is one `switch`. Cost: n log n in its patterns.
#include <algorithm>
#include <set>

#include "frontend/lower/body_lowerer.h"
#include "frontend/lower/repack.h"

namespace nx::front::lowering {
namespace {

constexpr u32 kNoArm = ~u32{0};

std::span<const NodeId> patterns_of(const SyntaxTree& tree, NodeId arm) {
  const std::span<const NodeId> children = tree.children(arm);
  return children.first(children.size() - 1);
}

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
  const DeclarationId declaration = program.types[type].declaration;
  return !declaration || !program.declarations[declaration].node;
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

void BodyLowerer::lower_match(NodeId node) {
  const std::span<const NodeId> arms = tree().children(node).subspan(1);
  const Place subject = place(tree().child(node, 0));
  const ValueId tag = tag_of(subject);
  locate(node);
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

  std::vector<BlockId> successors{body().add_block()};
  std::vector<u32> successor_of(arms.size(), kNoArm);
  if (default_arm != kNoArm) successor_of[default_arm] = 0;
  for (SwitchCase& found : cases) {
    u32& successor = successor_of[found.successor];
    if (successor == kNoArm) {
      successor = static_cast<u32>(successors.size());
      successors.push_back(body().add_block());
    }
    found.successor = successor;
  }
  const JoinId join = variables_.open();
  if (!cases.empty()) variables_.name_as_merge_of(join, builder_->block());
  dispatch(tag, successors, cases);

  if (default_arm == kNoArm) {
    enter(successors[0]);
    trap(TrapReason::Enum, {});
  }
  for (u32 arm = 0; arm < arms.size(); ++arm) {
    if (successor_of[arm] == kNoArm) continue;
    enter(successors[successor_of[arm]]);
    bind_payload(tree().child(arms[arm], 0), subject);
    lower_block(tree().children(arms[arm]).back());
    arrive(join);
    variables_.rewind();
  }
  close_join();
}

void BodyLowerer::dispatch(ValueId tag, std::span<const BlockId> successors, std::span<const SwitchCase> cases) {
  if (cases.empty()) return builder_->jump(successors[0]);
  if (cases.size() > 1 || cases[0].low != cases[0].high) return builder_->switch_on(tag, successors, cases);
  const ValueId is_equal = builder_->compare(Op::Eq, tag, builder_->constant(body().type_of(tag), cases[0].low));
  builder_->branch(is_equal, successors[1], successors[0]);
}

ValueId BodyLowerer::matches(NodeId pattern, const Place& subject) {
  const ValueId tag = tag_of(subject);
  const auto bits = [&](u64 value) { return body().constant(body().type_of(tag), value); };
  const NodeFacts& found = facts(pattern);
  if (found.meaning == Meaning::Variant) {
    return builder_->compare(Op::Eq, tag, bits(types_.variants(subject.type)[found.position()].number));
  }
  if (found.meaning != Meaning::Interval) return builder_->constant(kBool, 1);
  const Interval& interval = program_.intervals[found.interval()];
  if (interval.is_empty) return builder_->constant(kBool, 0);
  return is_between(tag, interval.low, interval.high);
}

ValueId BodyLowerer::is_between(ValueId value, u64 low, u64 high) {
  const TypeId type = body().type_of(value);
  if (low == high) return builder_->compare(Op::Eq, value, body().constant(type, low));
  const ValueId distance = low == 0 ? value : builder_->binary(Op::Sub, value, body().constant(type, low));
  return builder_->compare(Op::LeU, distance, body().constant(type, high - low));
}

void BodyLowerer::bind_payload(NodeId pattern, const Place& subject) {
  if (facts(pattern).meaning != Meaning::Variant || tree().kind(pattern) != NodeKind::Call) return;
  const std::span<const Field> fields = types_.payload(types_.variants(subject.type)[facts(pattern).position()]);
  const std::span<const NodeId> names = tree().arguments(pattern);
  for (size_t i = 0; i < names.size(); ++i) {
    if (facts(names[i]).meaning == Meaning::Local) declare_local(names[i], payload_of(subject, fields[i]));
  }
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
  const SourceType& source = types_[from];
  const SourceType& tag = types_[types_[enum_type].element];
  const i128 smallest = source.is_signed ? -(i128{1} << (8 * source.size - 1)) : 0;
  std::vector<i128> numbers;
  for (const Variant& variant : types_.variants(enum_type)) {
    const i128 number = tag.is_signed ? i128{sign_extend(variant.number, 8 * tag.size)} : i128{variant.number};
    if (number >= smallest && number - smallest <= low_mask(8 * source.size)) numbers.push_back(number);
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
