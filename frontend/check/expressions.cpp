// frontend/check/expressions.cpp: the walk over expressions, with names, literals and the postfix operators.
#include <bit>
#include <cmath>
#include <limits>

#include "frontend/check/body_checker.h"
#include "frontend/syntax/literals.h"

namespace nx::front {

SourceTypeId BodyChecker::check(NodeId node, SourceTypeId expected) {
  if (!checker_.enter(tree_, node)) return fail(node);
  const SourceTypeId type = check_by_kind(node, expected);
  checker_.leave();
  return type;
}

SourceTypeId BodyChecker::check_by_kind(NodeId node, SourceTypeId expected) {
  switch (tree_.kind(node)) {
    case NodeKind::Name:
    case NodeKind::Member:
    case NodeKind::Generic: return value_of(node, resolve(node), expected);
    case NodeKind::Literal: return check_literal(node);
    case NodeKind::Paren: {
      const NodeId inner = tree_.child(node, 0);
      const SourceTypeId type = check(inner, expected);
      const bool is_known = is_constant(inner) || is_untyped_constant(inner);
      return is_known ? record(node, type, facts(inner).meaning, facts(inner).reference) : record(node, type);
    }
    case NodeKind::Unary: return check_unary(node, expected);
    case NodeKind::Binary: return check_chain(node, expected);
    case NodeKind::Cast: return check_cast(node);
    case NodeKind::Call: return check_call(node, expected);
    case NodeKind::Index: return check_index(node);
    case NodeKind::Slice: return check_slice(node);
    case NodeKind::Try: return check_try(node, expected);
    case NodeKind::ArrayLiteral:
    case NodeKind::ArrayRepeat: return check_array(node, expected);
    case NodeKind::StructLiteral: return check_struct_literal(node, expected);
    case NodeKind::IfValue: return check_if_value(node, expected);
    case NodeKind::MatchValue: return check_match_value(node, expected);
    default: error(node, kExpected, {"an expression", "a pattern"}); return fail(node);
  }
}

bool BodyChecker::check_as(NodeId node, SourceTypeId type) {
  check(node, type);
  return coerce(node, type);
}

SourceTypeId BodyChecker::check_integer(NodeId node, std::string_view role) {
  const SourceTypeId type = check_value(node);
  if (kind_of(type) == SourceTypeKind::Integer) return type;
  error(node, kNeedsInteger, {role, type}).with_fix(can_cast(type, kI64Type) ? "convert it with `as i64`" : "");
  return fail(node);
}

// For the errors that they have of their own.
void BodyChecker::check_loosely(NodeList nodes) {
  for (const NodeId node : nodes) check(node, kErrorType);
}

SourceTypeId BodyChecker::value_of(NodeId node, const Entity& entity, SourceTypeId expected) {
  switch (entity.kind) {
    case Entity::Kind::Value: return facts(node).type;
    case Entity::Kind::Selection:
      if (entity.type_arguments.empty()) {
        note_use(node, {}, check_selection(node));
        return facts(node).type;
      }
      error(node, kNotGeneric, {tree_.text(tree_.child(node, 0))});
      return fail(node);
    case Entity::Kind::Function: return check_function_value(node, entity, expected);
    case Entity::Kind::Variant: return check_variant(node, entity, expected);
    default: report_misuse(node, entity, "a value"); return fail(node);
  }
}

SourceTypeId BodyChecker::check_literal(NodeId node) {
  const std::string_view text = tree_.text(node);
  switch (tree_[node].op) {
    case TokenKind::Integer:
      if (const std::optional<i128> value = integer_value(text)) return record_integer(node, *value);
      error(node, kConstantOverflow);
      return fail(node);
    case TokenKind::Float: {
      const FloatValue value = float_value(text);
      if (!std::isinf(value.as_f64)) return record_untyped(node, kUntypedFloat, {0, value.as_f64, value.as_f32});
      error(node, kConstantOutOfRange, {text, kF64Type});
      return fail(node);
    }
    case TokenKind::Character: return record_integer(node, character_value(text));
    case TokenKind::String: return record_constant(node, constant_table_.string(string_value(text)));
    case TokenKind::Null: return record(node, kNullType, Meaning::Untyped);
    default: return record_bool(node, tree_[node].op == TokenKind::True);
  }
}

SourceTypeId BodyChecker::check_limit(NodeId node, SourceTypeId type) {
  const bool is_least = tree_.name(node) == known_name("MIN");
  u64 bits = 0;
  if (type == kF32Type) {
    bits = std::bit_cast<u32>(is_least ? std::numeric_limits<float>::lowest() : std::numeric_limits<float>::max());
  } else if (type == kF64Type) {
    bits = std::bit_cast<u64>(is_least ? std::numeric_limits<double>::lowest() : std::numeric_limits<double>::max());
  } else {
    bits = static_cast<u64>(is_least ? bounds_of(types_[type]).low : bounds_of(types_[type]).high);
  }
  return record_constant(node, constant_table_.scalar(type, bits));
}

SourceTypeId BodyChecker::check_selection(NodeId node) {
  using enum SourceTypeKind;
  const NodeId base = tree_.child(node, 0);
  const NameId name = tree_.name(node);
  const SourceType outer = types_[type_of(base)];
  const bool is_known = is_constant(base);
  if (name == known_name("len") && outer.kind == Slice) {
    if (!is_known) return record(node, kI64Type, Meaning::SliceLength);
    return record_constant(node, constant_table_.scalar(kI64Type, constant_at(base).count));
  }
  if (name == known_name("len") && (outer.kind == Array || outer.kind == Vector)) {
    const bool is_named = facts(base).meaning == Meaning::Local || facts(base).meaning == Meaning::Global;
    if (!is_known && !(needs_constant_ && is_named)) return record(node, kI64Type, Meaning::FixedLength);
    return record_constant(node, constant_table_.scalar(kI64Type, outer.count));
  }
  if (name == known_name("ptr") && outer.kind == Slice) {
    const SourceTypeId type = type_table_.pointer_to(outer.element, outer.is_const);
    if (!is_known) return record(node, type, Meaning::SlicePointer);
    const Constant view = constant_at(base);
    return record_constant(
        node, view.is_zero ? constant_table_.zero(type) : constant_table_.address(type, {view.target(), view.bits}));
  }

  const bool loads = outer.kind == Pointer && types_[outer.element].declaration;
  const SourceTypeId type = loads ? outer.element : type_of(base);
  const DeclarationId declaration = types_[type].declaration;
  const PositionId position = kind_of(type) == Struct ? checker_.find_member(declaration, name) : PositionId();
  if (!position) report_unknown_member(node, type, declaration, "field");
  if (!position || !checker_.lay_out(type, site(node))) return fail(node);
  use_member(node, declaration);
  if (is_known && !loads) return record_constant(node, constant_table_.part(facts(base).constant(), position.index));
  return record(node, types_.fields(type)[position.index].type, Meaning::Field, position.index);
}

SourceTypeId BodyChecker::check_index(NodeId node) {
  using enum SourceTypeKind;
  const NodeId base = tree_.child(node, 0);
  const SourceTypeId type = check_value(base);
  const SourceTypeId index = check_integer(tree_.child(node, 1), "an index");
  const SourceTypeKind kind = kind_of(type);
  if (kind != Array && kind != Slice && kind != Pointer && kind != Vector) {
    error(base, kCannotIndex, {type}).with_fix(sequence_advice(type));
    return fail(node);
  }
  return index == kErrorType ? fail(node) : fold_index(node, element_of(type));
}

SourceTypeId BodyChecker::check_slice(NodeId node) {
  using enum SourceTypeKind;
  const NodeId base = tree_.child(node, 0);
  const SourceType outer = types_[check_value(base)];
  bool is_sound = true;
  for (const NodeId bound : tree_.children(node).subspan(1))
    is_sound &= !bound || check_integer(bound, "a slice's bound") != kErrorType;
  if (outer.kind != Array && outer.kind != Slice && outer.kind != Pointer) {
    error(base, kCannotSlice, {type_of(base)}).with_fix(sequence_advice(type_of(base)));
    return fail(node);
  }
  if (outer.kind == Pointer && !tree_.child(node, 2)) {
    error_at(node, kPointerSliceEnd).with_fix("write `p[i..j]`");
    return fail(node);
  }
  if (!is_sound) return fail(node);
  const bool is_const = outer.kind == Array ? !place_of(base).is_writable : outer.is_const;
  const SourceTypeId type = fold_slice(node, type_table_.slice_of(outer.element, is_const));
  if (outer.kind == Array && !is_constant(node)) take_address(base);
  return type;
}

// The Option or Result that a call must give, if `?` is to make it `payload`. Absent where another type would do too.
SourceTypeId BodyChecker::outcome_with(SourceTypeId payload, NodeId call) {
  using enum SourceTypeKind;
  if (!payload || !result_ || (!checker_.is_option(result_) && !checker_.is_result(result_))) return {};
  if (kind_of(payload) == Pointer || kind_of(payload) == Slice || kind_of(payload) == Vector) return {};
  std::vector<SourceTypeId> arguments(types_.arguments(result_).begin(), types_.arguments(result_).end());
  arguments[0] = payload;
  return checker_.record_type(types_[result_].declaration, arguments, site(call));
}

SourceTypeId BodyChecker::check_try(NodeId node, SourceTypeId expected) {
  const NodeId operand = tree_.child(node, 0);
  const bool is_call = tree_.kind(operand) == NodeKind::Call;
  const SourceTypeId type = check_value(operand, is_call ? outcome_with(expected, operand) : SourceTypeId());
  if (!checker_.is_option(type) && !checker_.is_result(type)) {
    error_at(node, kTryOperand, {type});
    return fail(node);
  }
  if (needs_constant_ || !check_may_return(node)) return record(node, types_.arguments(type)[0]);
  if (types_[result_].declaration != types_[type].declaration) {
    error_at(node, kTryResult, {type, result_})
        .with_fix("handle the failure with `match`, `if let`, `.or(...)` or `.unwrap()`");
  } else if (checker_.is_result(type) && types_.arguments(type)[1] != types_.arguments(result_)[1]) {
    error_at(node, kTryResult, {type, result_})
        .with_fix("`?` does not convert errors: `match` on it, and return the new one");
  }
  return record(node, types_.arguments(type)[0]);
}

}  // namespace nx::front
