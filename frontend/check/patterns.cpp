// frontend/check/patterns.cpp: `match`, the patterns of its arms and of `if let`, and whether they cover everything.
#include "frontend/check/body_checker.h"

namespace nx::front {

SourceTypeId BodyChecker::check_subject(NodeId node) {
  const SourceTypeId type = check_value(node);
  if (kind_of(type) == SourceTypeKind::Integer || types_.is_enum(type))
    return checker_.lay_out(type, site(node)) ? type : kErrorType;
  error(node, kCannotMatch, {type})
      .with_fix(kind_of(type) == SourceTypeKind::Pointer ? "load what it points to with `*`" : "use `if`");
  return kErrorType;
}

bool BodyChecker::check_match(NodeId node) {
  const SourceTypeId type = check_subject(tree_.child(node, 0));
  bool is_sound = type != kErrorType;
  bool reaches_end = false;
  for (const NodeId arm : tree_.children(node).subspan(1)) {
    const Scope scope(*this);
    const NodeList parts = tree_.children(arm);
    for (const NodeId pattern : parts.first(parts.size() - 1))
      is_sound &= check_pattern(pattern, type, parts.size() == 2);
    reaches_end |= check_block(parts.back());
  }
  if (is_sound) check_exhaustive(node, type);
  return reaches_end;
}

bool BodyChecker::check_pattern(NodeId node, SourceTypeId type, bool may_bind) {
  if (is_blank(node)) return true;
  if (kind_of(type) == SourceTypeKind::Integer) return check_integer_pattern(node, type);
  if (type != kErrorType && check_variant_pattern(node, type, may_bind)) return true;
  // Its names still exist, so that their uses are no errors.
  for (const NodeId name : tree_.kind(node) == NodeKind::Call ? tree_.arguments(node) : NodeList()) {
    if (tree_.kind(name) == NodeKind::Name && !type_of(name) && may_bind) declare_local(name, kErrorType);
  }
  return false;
}

bool BodyChecker::check_integer_pattern(NodeId node, SourceTypeId type) {
  const bool is_range = tree_.kind(node) == NodeKind::Range;
  const bool is_half_open = is_range && tree_[node].op == TokenKind::DotDot;
  const auto bound_at = [&](NodeId bound, bool may_exceed) -> std::optional<i128> {
    const Known value = check_constant(bound);
    if (value.type == kUntypedInteger && may_exceed && *integer_at(bound) == bounds_of(type).high + 1)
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

// A bare name is a variant first. Nothing after an error.
std::optional<u32> BodyChecker::find_variant(NodeId name, SourceTypeId type) {
  const DeclarationId declaration = types_[type].declaration;
  if (tree_.kind(name) == NodeKind::Name) {
    if (const PositionId position = checker_.find_member(declaration, tree_.name(name))) {
      use_member(name, declaration);
      return position.index;
    }
    const Binding* binding = find_binding(tree_.name(name));
    const DeclarationId global = binding != nullptr ? DeclarationId() : checker_.find_name(tree_, name);
    if (binding != nullptr ? binding->kind != BindingKind::Constant
                           : !global || program_.declarations[global].kind != DeclarationKind::Constant) {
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
  error(name, kBadPattern);
  return std::nullopt;
}

bool BodyChecker::check_variant_pattern(NodeId node, SourceTypeId type, bool may_bind) {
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
  const NodeList names = is_call ? tree_.arguments(node) : NodeList();
  const bool is_void = variant.fields.size == 1 && types_.payload(variant)[0].type == kVoidType;
  if (is_call && !check_arity(node, is_void ? 0 : variant.fields.size, variant.fields.size)) return false;
  bool is_sound = true;
  for (size_t at = 0; at < names.size(); ++at)
    is_sound &= check_payload_name(names[at], types_.payload(variant)[at].type, may_bind);
  record(node, type, Meaning::Variant, *position);
  return is_sound;
}

bool BodyChecker::check_payload_name(NodeId node, SourceTypeId type, bool may_bind) {
  if (is_blank(node)) return true;
  bool is_name = tree_.kind(node) == NodeKind::Name;
  if (is_name) {
    const Binding* binding = find_binding(tree_.name(node));
    const DeclarationId global = binding != nullptr ? DeclarationId() : checker_.find_name(tree_, node);
    is_name = binding != nullptr ? binding->kind != BindingKind::Constant
                                 : !global || program_.declarations[global].kind != DeclarationKind::Constant;
    is_name = is_name && !(types_.is_enum(type) && checker_.find_member(types_[type].declaration, tree_.name(node)));
  }
  if (!is_name) {
    error(node, kBadPattern);
  } else if (!may_bind) {
    error(node, kBindingAmongPatterns).with_fix("write `_`, or give the pattern an arm of its own");
  } else if (type == kVoidType) {
    error(node, kNoValue).with_fix("write `_`");
  } else {
    declare_local(node, type);
    return true;
  }
  return false;
}

void BodyChecker::check_exhaustive(NodeId match, SourceTypeId type) {
  constexpr u32 kMostNamed = 4;
  std::vector<bool> is_covered(types_.is_enum(type) ? types_.variants(type).size() : 0);
  for (const NodeId arm : tree_.children(match).subspan(1)) {
    for (const NodeId pattern : tree_.children(arm)) {
      if (is_blank(pattern)) return;
      if (facts(pattern).meaning == Meaning::Variant) is_covered[facts(pattern).position()] = true;
    }
  }
  std::string missing = is_covered.empty() ? "every integer" : "";
  for (u32 at = 0, count = 0; at < is_covered.size(); ++at) {
    if (is_covered[at] || ++count > kMostNamed + 1) continue;
    missing +=
        count > kMostNamed ? " and more" : say("{}`{}`", {count > 1 ? ", " : "", types_.variants(type)[at].name});
  }
  if (missing.empty()) return;
  error_at(match, kNotExhaustive, {missing})
      .with_fix(is_covered.empty() ? "add `_ => { ... }`" : "add an arm for each, or `_ => { ... }`");
}

}  // namespace nx::front
