// frontend/check/patterns.cpp: `match`, `let ... else`, and the patterns in them and in `if let`.
#include "frontend/check/body_checker.h"
#include "frontend/check/coverage.h"

namespace nx::front {

SourceTypeId BodyChecker::check_subject(NodeId node) {
  const SourceTypeId type = check_value(node);
  if (kind_of(type) == SourceTypeKind::Slice && converts(node, kStrType))
    return coerce(node, kStrType) ? kStrType : kErrorType;
  if (kind_of(type) == SourceTypeKind::Integer || type == kBoolType || types_.is_enum(type)) {
    return checker_.lay_out(type, site(node)) ? type : fail(node);
  }
  error(node, kCannotMatch, {type})
      .with_fix(kind_of(type) == SourceTypeKind::Pointer ? "load what it points to with `*`" : "use `if`");
  return fail(node);
}

bool BodyChecker::check_match(NodeId node) {
  const NodeId subject = tree_.child(node, 0);
  check_subject(subject);
  bool reaches_end = false;
  for (const NodeId arm : tree_.children(node).subspan(1)) {
    const Scope scope(*this);
    check_arm_head(arm, subject);
    reaches_end |= check_statement(tree_.arm_parts(arm).body);
  }
  check_coverage(node);
  return reaches_end;
}

SourceTypeId BodyChecker::check_match_value(NodeId node, SourceTypeId expected) {
  const NodeId subject = tree_.child(node, 0);
  const NodeList arms = tree_.children(node).subspan(1);
  check_subject(subject);
  const SourceTypeId type = check_alike(tree_.branch_values(node), expected, arms, subject);
  const std::vector<bool> is_chosen = check_coverage(node);
  bool gives_value = is_chosen.empty();
  for (size_t at = 0; at < is_chosen.size(); ++at) gives_value |= is_chosen[at] && !leaves(tree_.arm_value(arms[at]));
  if (!gives_value) error_at(node, kNoBranchValue, {TokenKind::Match});
  return gives_value ? record(node, type) : fail(node);
}

// The names of the patterns go into the current scope. The arm's type says whether they are sound.
void BodyChecker::check_arm_head(NodeId arm, NodeId subject) {
  const ArmParts parts = tree_.arm_parts(arm);
  bool is_sound = true;
  for (const NodeId pattern : parts.patterns)
    is_sound &= check_pattern(pattern, type_of(subject), {subject, parts.patterns.size() == 1});
  if (parts.guard) check_as(parts.guard, kBoolType);
  record(arm, is_sound ? kVoidType : kErrorType);
}

void BodyChecker::check_let_else(NodeId node) {
  const NodeId condition = tree_.child(node, 0);
  const NodeId block = tree_.child(node, 1);
  const NodeId subject = tree_.child(condition, 1);
  const SourceTypeId type = check_subject(subject);
  if (check_block(block)) {
    checker_.error({tree_.token_span(tree_[block].last_token), origin_}, kElseMustLeave, {"the `else` of a `let`"})
        .with_fix("end it with `return`, `break`, `continue` or `panic(...)`");
  }
  check_pattern(tree_.child(condition, 0), type, {subject});
}

bool BodyChecker::check_pattern(NodeId node, SourceTypeId type, const Matching& matching) {
  if (is_blank(node)) return type != kErrorType;
  if (kind_of(type) == SourceTypeKind::Integer) return check_integer_pattern(node, type);
  if (type == kStrType) return check_text_pattern(node);
  if (type == kBoolType) return check_constant(node, type).type == type;
  if (types_.is_enum(type) && check_variant_pattern(node, type, matching)) return true;
  if (!types_.is_enum(type)) error(node, kCannotMatch, {type}).with_fix("give it a name, and test that with `if`");
  // Its names still exist, so that their uses are no errors.
  for (const NodeId part : tree_.kind(node) == NodeKind::Call ? tree_.arguments(node) : NodeList()) {
    if (!type_of(part)) check_payload_pattern(part, kErrorType, matching);
  }
  return false;
}

bool BodyChecker::check_integer_pattern(NodeId node, SourceTypeId type) {
  const bool is_range = tree_.kind(node) == NodeKind::Range;
  const bool is_half_open = is_range && tree_[node].op == TokenKind::DotDot;
  const auto bound_at = [&](NodeId bound, bool may_exceed) -> std::optional<i128> {
    const Known value = check_constant(bound);
    if (value.type == kUntypedInteger && may_exceed && *integer_at(bound) == bounds_of(types_[type]).high + 1)
      return integer_at(bound);
    return value.type != kErrorType && coerce(bound, type) ? integer_at(bound) : std::nullopt;
  };
  const std::optional<i128> low = bound_at(is_range ? tree_.child(node, 0) : node, false);
  const std::optional<i128> end = is_range ? bound_at(tree_.child(node, 1), is_half_open) : low;
  if (!low || !end) return false;
  const i128 high = *end - (is_half_open ? 1 : 0);
  const u32 width = 8 * types_[type].size;
  const Interval interval{zero_extend(static_cast<u64>(*low), width), zero_extend(static_cast<u64>(high), width),
                          high < *low};
  record(node, type, Meaning::Interval, program_.intervals.add(interval).index);
  return true;
}

bool BodyChecker::check_text_pattern(NodeId node) {
  const Known text = check_constant(node, kStrType);
  if (text.type != kStrType) return false;
  checker_.need_runtime(RuntimeFunction::TextEqual);
  record(node, kStrType, Meaning::TextPattern, text.reference);
  return true;
}

bool BodyChecker::names_constant(NodeId name) {
  if (const Binding* binding = find_binding(tree_.name(name))) return binding->kind == BindingKind::Constant;
  const DeclarationId global = checker_.peek_name(tree_, name);
  return global && program_.declarations[global].kind == DeclarationKind::Constant;
}

// A bare name is a variant first. Nothing after an error.
std::optional<u32> BodyChecker::find_variant(NodeId name, SourceTypeId type) {
  const DeclarationId declaration = types_[type].declaration;
  if (tree_.kind(name) == NodeKind::Name) {
    if (const PositionId position = checker_.find_member(declaration, tree_.name(name))) {
      use_member(name, declaration);
      note_use(name, {}, type);
      return position.index;
    }
    if (!names_constant(name)) {
      report_unknown_member(name, type, declaration, "variant");
      return std::nullopt;
    }
  } else if (tree_.kind(name) == NodeKind::Member) {
    const Entity entity = resolve(name);
    if (entity.kind == Entity::Kind::Error) return std::nullopt;
    if (entity.kind == Entity::Kind::Variant && entity.declaration == declaration &&
        (!entity.type || entity.type == type))
      return entity.number;
  }
  const Known value = check_constant(name, type);
  if (value.type == kErrorType) return std::nullopt;
  const Constant constant = program_.constants[ConstantId(value.reference)];
  const std::span<const Variant> variants = types_.variants(type);
  for (u32 at = 0; at < variants.size(); ++at) {
    const bool is_it =
        constant.kind == ConstantKind::Variant ? at == constant.bits : variants[at].number == constant.bits;
    if (is_it && variants[at].fields.size == 0) return at;
  }
  error(name, kBadPattern).with_fix("write the variant, with a pattern for each part of its payload");
  return std::nullopt;
}

bool BodyChecker::check_variant_pattern(NodeId node, SourceTypeId type, const Matching& matching) {
  const bool is_call = tree_.kind(node) == NodeKind::Call;
  const std::optional<u32> position = find_variant(is_call ? tree_.child(node, 0) : node, type);
  if (!position) return false;
  const Variant variant = types_.variants(type)[*position];
  if (is_call != (variant.fields.size > 0)) {
    error(node, is_call ? kNoPayload : kPayloadMissing, {variant.name})
        .with_fix(is_call ? "remove the parentheses"
                          : say("write `{}(_)`, with a name or `_` for each part", {variant.name}));
    return false;
  }
  const NodeList parts = is_call ? tree_.arguments(node) : NodeList();
  const bool is_void = variant.fields.size == 1 && types_.payload(variant)[0].type == kVoidType;
  if (is_call && !check_arity(node, is_void ? 0 : variant.fields.size, variant.fields.size)) return false;
  bool is_sound = true;
  for (size_t at = 0; at < parts.size(); ++at) {
    is_sound &= check_payload_pattern(parts[at], types_.payload(variant)[at].type, matching);
    if (!type_of(parts[at])) record(parts[at], kVoidType);
  }
  record(node, type, Meaning::Variant, *position);
  return is_sound;
}

// A name that is no constant, and no variant of this type, is a new one.
bool BodyChecker::check_payload_pattern(NodeId node, SourceTypeId type, const Matching& matching) {
  const bool points = tree_.kind(node) == NodeKind::Unary && tree_[node].op == TokenKind::Ampersand;
  const NodeId name = points ? tree_.child(node, 0) : node;
  if (is_blank(name)) return true;
  const bool is_name = tree_.kind(name) == NodeKind::Name;
  const bool is_variant =
      is_name && types_.is_enum(type) && checker_.find_member(types_[type].declaration, tree_.name(name));
  if (!is_name || is_variant || names_constant(name)) return check_pattern(node, type, matching);

  if (!matching.may_bind)
    error(node, kBindingAmongPatterns).with_fix("write `_`, or give the pattern an arm of its own");
  if (type == kVoidType) error(node, kNoValue).with_fix("write `_`");
  if (!matching.may_bind || type == kVoidType) type = kErrorType;
  if (points && type != kErrorType) {
    type = record(node, type_table_.pointer_to(type, !place_of(matching.subject).is_writable));
    point_into(matching.subject);
  }
  if (matching.may_bind || find_binding(tree_.name(name)) == nullptr) declare_local(name, type);
  return type != kErrorType;
}

// For each arm, whether some value chooses it. Empty after an error.
std::vector<bool> BodyChecker::check_coverage(NodeId match) {
  const SourceTypeId type = type_of(tree_.child(match, 0));
  const NodeList arms = tree_.children(match).subspan(1);
  if (type == kErrorType || std::ranges::any_of(arms, [&](NodeId arm) { return type_of(arm) == kErrorType; }))
    return {};
  const Coverage coverage = find_coverage(checker_, tree_, {first_node_, facts_}, match);
  if (coverage.is_too_complex) {
    error_at(match, kMatchTooComplex).with_fix("match the outer variants first, and their payloads in the arms");
    return {};
  }
  if (!coverage.missing.empty()) {
    const bool has_variants = types_.is_enum(type) || type == kBoolType;
    error_at(match, kNotExhaustive, {has_variants ? coverage.missing : say("every `{}`", {type})})
        .with_fix(has_variants ? "add an arm for each, or `_ => { ... }`" : "add `_ => { ... }`");
    return {};
  }
  std::vector<bool> is_chosen;
  size_t next = 0;
  for (const NodeId arm : arms) {
    is_chosen.push_back(false);
    for (const NodeId pattern : tree_.arm_parts(arm).patterns) {
      if (coverage.is_chosen[next++]) {
        is_chosen.back() = true;
      } else {
        warning(pattern, kUnreachableArm).with_fix("remove it, or move it up");
      }
    }
  }
  return is_chosen;
}

}  // namespace nx::front
