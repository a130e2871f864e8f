// frontend/check/conversions.cpp: how an expression gets the type that its place wants: untyped ones settle, some
// convert by themselves, and others need `as`.
#include <bit>
#include <cmath>

#include "frontend/check/body_checker.h"

namespace nx::front {

// Gives an open expression `preferred`, if it can have that, or else its default type.
SourceTypeId BodyChecker::close(NodeId node, SourceTypeId type, SourceTypeId preferred) {
  if (type == kVoidType) {
    error(node, kNoValue);
    return fail(node);
  }
  if (!is_open(type)) return type;
  if (preferred && converts(node, preferred)) {
    settle(node, preferred);
  } else if (type != kNullType) {
    settle(node, type == kUntypedInteger ? kI64Type : kF64Type);
  } else {
    error(node, kNullWithoutType).with_fix("name the type, as in `var p: *u8 = null` or `null as *u8`");
    fail(node);
  }
  return type_of(node);
}

bool BodyChecker::converts(NodeId node, SourceTypeId to) {
  using enum SourceTypeKind;
  const SourceTypeId from = type_of(node);
  if (from == to || from == kErrorType || to == kErrorType) return true;
  const SourceType& source = types_[from];
  const SourceType& wanted = types_[to];
  switch (source.kind) {
    case UntypedInteger: return types_.is_number(to);
    case UntypedFloat: return wanted.kind == Float;
    case Null: return types_.is_address(to);
    case Array:
      return wanted.kind == Slice && wanted.element == source.element &&
             (wanted.is_const || place_of(node).is_writable);
    case Pointer:
    case Slice: break;
    default: return false;
  }
  if (wanted.kind == source.kind) return wanted.is_const && wanted.element == source.element;
  if (from != kStrType || to != kTextPointerType) return false;
  const NodeId bare = tree_.without_parens(node);
  if (!is_constant(node) || tree_.kind(bare) == NodeKind::Slice || constant_at(node).is_zero) return false;
  // Only the end of a literal is followed by a zero byte.
  const Constant view = constant_at(node);
  const Constant& data = program_.constants[view.target()];
  return data.kind == ConstantKind::Text && view.bits + view.count == types_[data.type].count;
}

bool BodyChecker::coerce(NodeId node, SourceTypeId to) {
  const SourceTypeId from = type_of(node);
  if (from == to || from == kErrorType || to == kErrorType) return from == to && from != kErrorType;
  if (!converts(node, to)) {
    report_mismatch(node, to);
    fail(node);
  } else if (is_open(from)) {
    settle(node, to);
  } else if (kind_of(from) == SourceTypeKind::Array) {
    convert_to_slice(node, to);
  } else if (kind_of(from) != kind_of(to)) {
    record_constant(node, constant_table_.address(to, {constant_at(node).target(), constant_at(node).bits}));
  } else if (is_constant(node)) {
    record_constant(node, constant_table_.with_type(facts(node).constant(), to));
  } else {
    facts(node).converted = to;
  }
  return type_of(node) != kErrorType;
}

void BodyChecker::convert_to_slice(NodeId node, SourceTypeId slice) {
  if (is_constant(node)) {
    record_constant(node, constant_table_.slice(slice, data_place(node), types_[type_of(node)].count));
    return;
  }
  take_address(node);
  facts(node).converted = slice;
  facts(node).conversion = Conversion::ArrayToSlice;
}

// The expression has the lane type, or can take it.
void BodyChecker::splat(NodeId node, SourceTypeId vector) {
  if (!coerce(node, element_of(vector))) return;
  facts(node).converted = vector;
  facts(node).conversion = Conversion::Splat;
}

void BodyChecker::settle(NodeId node, SourceTypeId type) {
  while (is_open(facts(node).type) && !is_untyped_constant(node)) {
    record(node, type);
    const NodeList parts = tree_.children(node);
    const NodeKind kind = tree_.kind(node);
    if (kind == NodeKind::IfValue || kind == NodeKind::MatchValue) {
      for (const NodeId value : tree_.branch_values(node)) settle(value, type);
      return;
    }
    if (kind != NodeKind::Paren && !check_operator(node, type)) return;
    if (kind == NodeKind::Binary && is_shift(tree_[node].op)) {
      check_constant_count(parts[1], type);
    } else if (kind == NodeKind::Binary) {
      settle(parts[1], type);
    }
    node = parts[0];
  }
  if (is_untyped_constant(node)) settle_constant(node, type, false);
}

void BodyChecker::settle_constant(NodeId node, SourceTypeId type, bool may_wrap) {
  if (type == kErrorType) return void(fail(node));
  const Untyped value = untyped_at(node);
  const bool is_integer = facts(node).type != kUntypedFloat;
  if (value.has_remainder && kind_of(type) == SourceTypeKind::Float && !may_wrap) {
    warning(node, kIntegerDivision, {value.integer}).with_fix("make an operand a float, as in `1.0 / 2`");
  }
  u64 bits = static_cast<u64>(value.integer);
  if (type == kF64Type) {
    bits = std::bit_cast<u64>(is_integer ? static_cast<double>(value.integer) : value.real);
  } else if (type == kF32Type) {
    bits = std::bit_cast<u32>(is_integer ? static_cast<float>(value.integer) : value.single);
    if (!may_wrap && std::isinf(value.single) && !std::isinf(value.real)) {
      error(node, kConstantOutOfRange, {fmt::format("{}", value.real), type});
      return void(fail(node));
    }
  } else if (kind_of(type) == SourceTypeKind::Integer && !may_wrap && !(value.may_wrap && !types_[type].is_signed)) {
    const Bounds bounds = bounds_of(types_[type]);
    if (!bounds.contains(value.integer)) {
      error(node, kConstantOutOfRange, {value.integer, type})
          .with_label(say("`{}` holds {} to {}", {type, bounds.low, bounds.high}))
          .with_fix(say("use another type, or keep its low bits with `as {}`", {type}));
      return void(fail(node));
    }
  }
  record_constant(node, constant_table_.scalar(type, bits));
}

// The type that the branches of an `if`, or the elements of an array, meet in. It is open if all of theirs are.
SourceTypeId BodyChecker::common_type(NodeList nodes, SourceTypeId expected) {
  SourceTypeId common;
  bool fits_expected = expected && expected != kErrorType;
  for (const NodeId node : nodes) {
    const SourceTypeId type = type_of(node);
    if (type == kErrorType) return type;
    fits_expected = fits_expected && converts(node, expected);
    const SourceType& found = types_[type];
    const bool is_wider_number = common == kUntypedInteger && type == kUntypedFloat;
    const bool is_wider_view =
        common && (found.kind == SourceTypeKind::Pointer || found.kind == SourceTypeKind::Slice) &&
        found.element == element_of(common) &&
        (found.kind == kind_of(common) ? found.is_const : kind_of(common) == SourceTypeKind::Array);
    if (!common || (is_open(common) && !is_open(type)) || is_wider_number || is_wider_view) common = type;
  }
  if (fits_expected && !is_open(common)) common = expected;
  bool is_sound = true;
  for (const NodeId node : nodes) {
    if (!is_open(common) || (common == kNullType) != (type_of(node) == kNullType)) is_sound &= coerce(node, common);
  }
  return is_sound ? common : kErrorType;
}

bool BodyChecker::can_cast(SourceTypeId from, SourceTypeId to) const {
  using enum SourceTypeKind;
  const auto is_word = [](SourceTypeId type) { return type == kI64Type || type == kU64Type; };
  if (from == to || (types_.is_number(from) && types_.is_number(to))) return true;
  if (kind_of(from) == Vector) return kind_of(to) == Vector && types_[from].count == types_[to].count;
  if (from == kBoolType || kind_of(from) == Enum) return kind_of(to) == Integer;
  if (kind_of(to) == Enum) return kind_of(from) == Integer;
  return (types_.is_address(from) || is_word(from)) && (types_.is_address(to) || is_word(to));
}

// The operand of `as` expects no type, but a constant goes straight to its new one, wrapping or rounding once.
SourceTypeId BodyChecker::close_for_cast(NodeId operand, SourceTypeId to) {
  const SourceTypeId from = type_of(operand);
  const bool is_exact_integer = from == kUntypedInteger && is_untyped_constant(operand);
  const bool is_exact_float = from == kUntypedFloat && is_untyped_constant(operand);
  if ((is_exact_integer && (types_.is_number(to) || types_.is_address(to))) || (is_exact_float && to == kF32Type)) {
    settle_constant(operand, to, true);
  } else if (from == kNullType && types_.is_address(to)) {
    settle(operand, to);
  } else if (is_exact_integer && untyped_at(operand).integer > 0) {
    settle(operand, kU64Type);
  } else if (from == kStrType && types_.is_address(to) && converts(operand, kTextPointerType)) {
    coerce(operand, kTextPointerType);
  }
  return close(operand, type_of(operand));
}

SourceTypeId BodyChecker::check_cast(NodeId node) {
  const NodeId operand = tree_.child(node, 0);
  const SourceTypeId to = resolve_type(tree_.child(node, 1));
  check(operand);
  if (to == kErrorType || (kind_of(to) == SourceTypeKind::Enum && !checker_.lay_out(to, site(node)))) return fail(node);
  const SourceTypeId from = close_for_cast(operand, to);
  if (from == kErrorType) return record(node, to);
  // A typed constant of any width may become a pointer.
  if (is_constant(operand) && kind_of(from) == SourceTypeKind::Integer && types_.is_address(to))
    return record_constant(node, constant_table_.scalar(to, static_cast<u64>(*integer_at(operand))));
  if (can_cast(from, to)) return fold_cast(node, to);
  error_at(node, kInvalidCast, {from, to}).with_fix(cast_advice(operand, to));
  return record(node, to);
}

}  // namespace nx::front
