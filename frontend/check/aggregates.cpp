// frontend/check/aggregates.cpp: expressions that are made of several values: `if`, and the literals of arrays,
// structs, enums and vectors.
#include "frontend/check/body_checker.h"

namespace nx::front {

// Checks values that have to meet in one type. One with a head, which is a condition or an arm on `subject`, is
// checked in the scope of that; it may leave instead of giving a value. Void if all do.
SourceTypeId BodyChecker::check_alike(NodeList values, SourceTypeId expected, NodeList heads, NodeId subject) {
  SourceTypeId hint = expected;
  std::vector<Reliance> reliances(values.size());
  for (size_t at = 0; at < values.size() && !expected; ++at) reliances[at] = reliance(values[at]);
  for (const Reliance turn : kReliances) {
    for (size_t at = 0; at < values.size(); ++at) {
      if (reliances[at] != turn) continue;
      const Scope scope(*this);
      if (at < heads.size()) subject ? check_arm_head(heads[at], subject) : check_condition(heads[at]);
      const SourceTypeId type = check_branch(values[at], hint);
      if (!hint && !is_open(type) && type != kVoidType) hint = type;
    }
  }
  if (heads.empty()) return values.empty() ? kVoidType : common_type(values, expected);
  std::vector<NodeId> giving;
  std::ranges::copy_if(values, std::back_inserter(giving), [&](NodeId value) { return !leaves(value); });
  return giving.empty() ? kVoidType : common_type(giving, expected);
}

SourceTypeId BodyChecker::check_branch(NodeId node, SourceTypeId expected) {
  if (is_expression(tree_.kind(node))) return check(node, expected);
  if (!needs_constant_ && check_statement(node)) {
    error(node, kElseMustLeave, {"an arm that gives no value"})
        .with_fix("write one expression, or leave with `return`, `break`, `continue` or `panic(...)`");
    return fail(node);
  }
  return facts(node).type = facts(node).converted = kVoidType;
}

// Of a branch or an expression that has been checked: whether it never comes to an end.
bool BodyChecker::leaves(NodeId node) {
  if (!is_expression(tree_.kind(node))) return type_of(node) == kVoidType;
  const NodeFacts& found = facts(tree_.without_parens(node));
  if (found.meaning == Meaning::Builtin) return found.builtin() == Builtin::Panic;
  const bool calls = found.meaning == Meaning::CallFunction || found.meaning == Meaning::CallMethod;
  return calls && program_.instances[found.instance()].never_returns;
}

SourceTypeId BodyChecker::check_if_value(NodeId node, SourceTypeId expected) {
  const std::vector<NodeId> values = tree_.branch_values(node);
  std::vector<NodeId> conditions;
  for (u32 at = 0; at + 1 < values.size(); ++at) conditions.push_back(tree_.child(node, 2 * at));
  const SourceTypeId type = check_alike(values, expected, conditions);
  if (std::ranges::all_of(values, [&](NodeId value) { return leaves(value); })) {
    error_at(node, kNoBranchValue, {TokenKind::If});
    return fail(node);
  }
  if (!needs_constant_ || type == kErrorType || !constants_of(conditions)) return record(node, type);
  size_t chosen = 0;
  while (chosen < conditions.size() && constant_at(conditions[chosen]).bits == 0) ++chosen;
  const NodeFacts value = facts(values[chosen]);
  if (value.meaning != Meaning::Constant && value.meaning != Meaning::Untyped) return record(node, type);
  if (value.type == type) return record(node, type, value.meaning, value.reference);
  const i128 integer = untyped_at(values[chosen]).integer;
  return record_untyped(node, type, {0, static_cast<double>(integer), static_cast<float>(integer)});
}

SourceTypeId BodyChecker::check_array(NodeId node, SourceTypeId expected) {
  const bool repeats = tree_.kind(node) == NodeKind::ArrayRepeat;
  const NodeList values = repeats ? tree_.children(node).first(1) : tree_.children(node);
  const bool is_sequence =
      expected && (kind_of(expected) == SourceTypeKind::Array || kind_of(expected) == SourceTypeKind::Slice);
  const SourceTypeId hint = is_sequence ? element_of(expected) : expected == kErrorType ? expected : SourceTypeId();
  const std::optional<u32> count = repeats ? check_length(tree_.child(node, 1)) : static_cast<u32>(values.size());
  SourceTypeId element = values.empty() ? hint : check_alike(values, hint);
  if (!element) error(node, kEmptyArrayType).with_fix("name the type, as in `let none: [0]i64 = []`");
  if (!element || element == kErrorType || hint == kErrorType || !count) return fail(node);

  if (is_sequence || is_open(element) || element == kVoidType) {
    element = is_sequence ? hint : element == kUntypedFloat ? kF64Type : close(values[0], type_of(values[0]));
    bool is_sound = element != kErrorType;
    for (const NodeId value : values) is_sound = is_sound && coerce(value, element);
    if (!is_sound) return fail(node);
  }
  const SourceTypeId type = checker_.array_type(element, *count, site(node));
  if (!checker_.lay_out(type, site(node))) return fail(node);
  const std::optional<std::vector<ConstantId>> parts = constants_of(values);
  if (!parts) return record(node, type);
  return record_constant(node,
                         repeats ? constant_table_.repeat(type, parts->front()) : constant_table_.parts(type, *parts));
}

bool BodyChecker::check_field_names(NodeList values, const Entity& owner, DeclarationId declaration) {
  std::vector<NodeId> given(checker_.members_of(declaration).size());
  bool is_sound = true;
  for (const NodeId value : values) {
    const PositionId position = checker_.find_member(declaration, tree_.name(value));
    if (!position) {
      report_unknown_member(value, owner.type, declaration, "field");
    } else if (const NodeId first = std::exchange(given[position.index], value)) {
      error_at(value, kFieldGivenTwice, {tree_.name(value)}).with_note(site(first).span, "the first one is here");
    } else {
      use_member(value, declaration);
      continue;
    }
    is_sound = false;
  }
  return is_sound;
}

SourceTypeId BodyChecker::check_struct_literal(NodeId node, SourceTypeId expected) {
  const NodeId name = tree_.child(node, 0);
  const NodeList given = tree_.children(node).subspan(1);
  const Entity owner = resolve(name);
  const DeclarationId declaration = owner.kind == Entity::Kind::Type          ? types_[owner.type].declaration
                                    : owner.kind == Entity::Kind::GenericType ? owner.declaration
                                                                              : DeclarationId();
  const bool is_struct = declaration && program_.declarations[declaration].kind == DeclarationKind::Struct;
  if (!is_struct) report_misuse(name, owner, "a struct");
  if (!is_struct || !check_field_names(given, owner, declaration)) {
    for (const NodeId field : given) check_loosely(tree_.children(field));
    return is_struct && owner.type && !needs_constant_ ? record(node, owner.type) : fail(node);
  }

  SourceTypeId type = owner.type;
  if (!type) {
    Inference inference = start_inference(declaration);
    type = infer(inference, name, field_operands(declaration, node), {}, expected)
               ? checker_.record_type(declaration, inference.types, site(name))
               : kErrorType;
  }
  if (!checker_.lay_out(type, site(name))) return fail(node);
  bool is_known = true;
  for (const NodeId field : given) {
    const u32 position = checker_.find_member(declaration, tree_.name(field)).index;
    const SourceTypeId wanted = record(field, types_.fields(type)[position].type, Meaning::Field, position);
    note_use(field, {}, wanted);
    if (owner.type) check(tree_.child(field, 0), wanted);
    is_known &= coerce(tree_.child(field, 0), wanted) && is_constant(tree_.child(field, 0));
  }
  return is_known ? fold_struct(node, type) : record(node, type);
}

// Its fields are constant.
SourceTypeId BodyChecker::fold_struct(NodeId literal, SourceTypeId type) {
  const NodeList given = tree_.children(literal).subspan(1);
  if (given.empty()) return record_constant(literal, constant_table_.zero(type));
  std::vector<ConstantId> parts(types_[type].members.size);
  for (const NodeId field : given) parts[facts(field).position()] = facts(tree_.child(field, 0)).constant();
  for (size_t at = 0; at < parts.size(); ++at)
    parts[at] = parts[at] ? parts[at] : constant_table_.zero(types_.fields(type)[at].type);
  return record_constant(literal, constant_table_.parts(type, parts));
}

// `node` is the call with the payload, or else the variant's name.
SourceTypeId BodyChecker::check_variant(NodeId node, const Entity& variant, SourceTypeId expected) {
  // With the type that the place has, a payload converts as any other value does.
  const bool is_expected = !variant.type && expected && types_[expected].declaration == variant.declaration;
  if (variant.type || is_expected) return check_payload(node, is_expected ? expected : variant.type, variant.number);
  const bool is_call = tree_.kind(node) == NodeKind::Call;
  const NodeList arguments = is_call ? tree_.arguments(node) : NodeList();
  const NodeList payload = payload_spellings(variant);
  Inference inference = start_inference(variant.declaration);
  if (is_call && arguments.empty() && payload.size() == 1) {
    unify(inference, payload[0], kVoidType);
  } else if (arguments.size() != payload.size()) {
    if (is_call) check_arity(node, payload.size(), payload.size());
    if (!is_call) error(node, kPayloadMissing, {tree_.name(node)}).with_fix(say("write `{}(...)`", {tree_.name(node)}));
    return fail(node);
  }
  const NodeId name = is_call ? tree_.called_name(node) : node;
  if (!infer(inference, name, payload_operands(variant, arguments), {}, expected)) return fail(node);
  return check_payload(node, checker_.record_type(variant.declaration, inference.types, site(node)), variant.number);
}

SourceTypeId BodyChecker::check_payload(NodeId node, SourceTypeId type, u32 position) {
  if (!checker_.lay_out(type, site(node))) return fail(node);
  const Variant variant = types_.variants(type)[position];
  const bool is_call = tree_.kind(node) == NodeKind::Call;
  note_use(is_call ? tree_.called_name(node) : node, {}, type);
  if (is_call != (variant.fields.size > 0)) {
    error(node, is_call ? kNoPayload : kPayloadMissing, {variant.name})
        .with_fix(is_call ? "remove the parentheses" : say("write `{}(...)`", {variant.name}));
    return fail(node);
  }
  if (!is_call) return record_constant(node, constant_table_.variant(type, position, {}));

  const NodeList arguments = tree_.arguments(node);
  const auto count = static_cast<size_t>(
      std::ranges::count_if(types_.payload(variant), [](const Field& field) { return field.type != kVoidType; }));
  if (!check_arity(node, count, count)) return reject_call(node);
  std::vector<ConstantId> parts;
  for (u32 at = 0, next = 0; at < variant.fields.size; ++at) {
    const SourceTypeId field = types_.payload(variant)[at].type;
    const NodeId argument = field == kVoidType ? NodeId() : arguments[next++];
    if (argument && !type_of(argument)) check(argument, field);
    if (!argument) parts.push_back(constant_table_.zero(field));
    if (argument && coerce(argument, field) && is_constant(argument)) parts.push_back(facts(argument).constant());
  }
  if (parts.size() == variant.fields.size) return record_constant(node, constant_table_.variant(type, position, parts));
  return record(node, type, Meaning::Variant, position);
}

SourceTypeId BodyChecker::check_vector(NodeId call, SourceTypeId type) {
  const NodeList lanes = tree_.arguments(call);
  if (lanes.size() != 1 && lanes.size() != types_[type].count) {
    error_at(tree_.called_name(call), kLaneCount, {type, types_[type].count, lanes.size()});
    return reject_call(call);
  }
  for (const NodeId lane : lanes) check_as(lane, element_of(type));
  const std::optional<std::vector<ConstantId>> parts = constants_of(lanes);
  if (!parts) return record(call, type, Meaning::Vector);
  return record_constant(
      call, lanes.size() == 1 ? constant_table_.repeat(type, parts->front()) : constant_table_.parts(type, *parts));
}

}  // namespace nx::front
