// frontend/check/operators.cpp: the types of unary and binary operators, and of compound assignments.
#include "frontend/check/body_checker.h"

namespace nx::front {
namespace {

bool is_logical(TokenKind op) { return op == TokenKind::AndAnd || op == TokenKind::OrOr; }
bool is_bitwise(TokenKind op) { return op == TokenKind::Ampersand || op == TokenKind::Pipe || op == TokenKind::Caret; }

bool applies(const SourceTypes& types, TokenKind op, SourceTypeId type) {
  const SourceTypeId lane = types.lane(type);
  const bool is_integer = types.kind(lane) == SourceTypeKind::Integer || type == kUntypedInteger;
  const bool is_number = types.is_number(lane) || is_untyped_number(type);
  if (is_logical(op) || op == TokenKind::Bang) return type == kBoolType;
  if (is_bitwise(op)) return is_integer || type == kBoolType;
  if (is_shift(op) || op == TokenKind::Tilde) return is_integer;
  if (op == TokenKind::Percent) return is_integer;
  if (is_equality(op)) return is_number || type == kStrType || types.is_scalar(type);
  return is_number || (is_comparison(op) && types.kind(type) == SourceTypeKind::Pointer);
}

std::string_view operator_advice(const SourceTypes& types, TokenKind op, SourceTypeId type) {
  using enum SourceTypeKind;
  const SourceTypeKind kind = types.kind(type);
  if (is_comparison(op) && type == kStrType) return "order strings with `sorts_before` in std/text.nx";
  if (op == TokenKind::Plus && type == kStrType) return "join strings with `format`, or a `Builder` of std/text.nx";
  if (is_equality(op) && (kind == Slice || kind == Array)) return "compare the elements with `equal` in std/mem.nx";
  if (is_equality(op) && kind == TaggedEnum)
    return "tell its variants apart with `match`, `if let`, `is_some()` or `is_ok()`";
  if (is_equality(op) && kind == Struct) return "compare its fields";
  if (op == TokenKind::Percent && (kind == Float || kind == UntypedFloat)) return "write `x - trunc(x / y) * y`";
  if (op == TokenKind::Bang && kind == Integer) return "write `x == 0`, or `~x` to flip its bits";
  if (op == TokenKind::Tilde && kind == Bool) return "write `!`";
  if (is_logical(op)) return kind == Vector ? "combine masks with `&` or `|`" : "compare it, as in `x != 0`";
  return kind == Enum || kind == Bool ? "convert it to an integer with `as`" : "";
}

}  // namespace

bool BodyChecker::check_operator(NodeId node, SourceTypeId type) {
  const TokenKind op = tree_[node].op;
  if (applies(types_, op, type)) return true;
  error_at(node, kInvalidOperator, {op, type}).with_fix(std::string(operator_advice(types_, op, type)));
  return false;
}

SourceTypeId BodyChecker::check_unary(NodeId node, SourceTypeId expected) {
  const NodeId operand = tree_.child(node, 0);
  if (tree_[node].op == TokenKind::Ampersand) return check_address(node, expected);
  if (tree_[node].op == TokenKind::Star) {
    const SourceTypeId type = check_value(operand);
    if (kind_of(type) == SourceTypeKind::Pointer) return record(node, element_of(type));
    error_at(node, kNotAPointer, {type});
    return fail(node);
  }
  const SourceTypeId type = check(operand, expected);
  return check_operator(node, type) ? fold_unary(node, type) : fail(node);
}

SourceTypeId BodyChecker::check_address(NodeId node, SourceTypeId expected) {
  const NodeId operand = tree_.child(node, 0);
  const SourceTypeId hint =
      expected && kind_of(expected) == SourceTypeKind::Pointer ? element_of(expected) : SourceTypeId();
  const SourceTypeId type = close(operand, check(operand, hint), hint);
  if (type == kErrorType) return fail(node);
  const SourceTypeId pointer = type_table_.pointer_to(type, !place_of(operand).is_writable);
  if (is_constant(operand)) return record_constant(node, constant_table_.address(pointer, data_place(operand)));
  take_address(operand);
  return record(node, pointer);
}

// A chain of operators leans to the left and may be very long, so its spine is walked with a loop.
SourceTypeId BodyChecker::check_chain(NodeId node, SourceTypeId expected) {
  std::vector<ChainLink>& spine = checker_.chain_links;
  const size_t outer = spine.size();
  for (; tree_.kind(node) == NodeKind::Binary; node = tree_.child(node, 0)) {
    if (is_comparison(tree_[node].op) || is_logical(tree_[node].op)) expected = {};
    spine.push_back({node, expected});
  }
  SourceTypeId type = check(node, expected);
  while (spine.size() > outer) {
    const ChainLink link = spine.back();
    spine.pop_back();
    type = check_right_operand(link.node, link.expected);
    type = type == kErrorType ? fail(link.node) : fold_binary(link.node, type);
  }
  return type;
}

// Of a Binary or a compound Assign, whose left operand has been checked. Gives the result's type.
SourceTypeId BodyChecker::check_right_operand(NodeId node, SourceTypeId expected) {
  const TokenKind op = tree_[node].op;
  const SourceTypeId left = type_of(tree_.child(node, 0));
  const bool moves_pointer =
      kind_of(left) == SourceTypeKind::Pointer && (op == TokenKind::Plus || op == TokenKind::Minus);
  const SourceTypeId hint = is_shift(op) || moves_pointer ? SourceTypeId() : is_open(left) ? expected : left;
  const SourceTypeId right = check(tree_.child(node, 1), hint);
  if (left == kErrorType || right == kErrorType) return kErrorType;
  if (is_shift(op)) return type_shift(node);
  return moves_pointer ? type_pointer_arithmetic(node) : type_binary(node);
}

SourceTypeId BodyChecker::type_binary(NodeId node) {
  const NodeId left = tree_.child(node, 0);
  const NodeId right = tree_.child(node, 1);
  SourceTypeId type = type_of(left) == type_of(right) ? type_of(left) : unify_operands(node);
  if (!check_operator(node, type)) return kErrorType;
  if (!is_comparison(tree_[node].op)) return type;
  if (is_open(type) && !(is_untyped_constant(left) && is_untyped_constant(right))) {
    type = type == kUntypedFloat ? kF64Type : kI64Type;
    settle(left, type);
    settle(right, type);
  }
  return kind_of(type) == SourceTypeKind::Vector ? type_table_.mask_of(type) : kBoolType;
}

// For operands of different types.
SourceTypeId BodyChecker::unify_operands(NodeId node) {
  const NodeId sides[] = {tree_.child(node, 0), tree_.child(node, 1)};
  const SourceTypeId left = type_of(sides[0]);
  const SourceTypeId right = type_of(sides[1]);
  if (is_untyped_number(left) && is_untyped_number(right)) return kUntypedFloat;
  const bool assigns = tree_.kind(node) == NodeKind::Assign;
  for (u32 side = 0; side < (assigns ? 1 : 2); ++side) {
    const SourceTypeId type = type_of(sides[side]);
    const NodeId other = sides[1 - side];
    if (kind_of(type) == SourceTypeKind::Vector && converts(other, element_of(type))) {
      splat(other, type);
      return type_of(other);
    }
    if (converts(other, type)) return coerce(other, type) ? type : kErrorType;
  }
  if (left == kVoidType || right == kVoidType) return close(sides[left == kVoidType ? 0 : 1], kVoidType);
  if (is_logical(tree_[node].op)) return left == kBoolType ? right : left;

  Diagnostic& diagnostic = error_at(node, kOperandTypes, {tree_[node].op, left, right});
  const NodeId changed = is_open(left) && !is_open(right) ? sides[0] : sides[1];
  const SourceTypeId wanted = changed == sides[0] ? right : left;
  if (type_of(changed) == kUntypedFloat && kind_of(types_.lane(wanted)) == SourceTypeKind::Integer) {
    diagnostic.with_fix(
        "a float constant never becomes an integer: write an integer, or convert the other side with `as`");
  } else if (can_cast(type_of(changed), types_.lane(wanted)) || can_cast(type_of(changed), wanted)) {
    const SourceTypeId goal = kind_of(type_of(changed)) == SourceTypeKind::Vector ? wanted : types_.lane(wanted);
    diagnostic.with_fix(say("convert one side with `as`, as in `... as {}`", {goal}));
  }
  return kErrorType;
}

SourceTypeId BodyChecker::type_shift(NodeId node) {
  const NodeId left = tree_.child(node, 0);
  const NodeId count = tree_.child(node, 1);
  const SourceTypeId counts = type_of(count);
  if (kind_of(counts) == SourceTypeKind::Vector && tree_.kind(node) == NodeKind::Binary &&
      converts(left, element_of(counts))) {
    splat(left, counts);
  }
  const SourceTypeId type = type_of(left);
  if (!check_operator(node, type)) return kErrorType;
  if (is_untyped_constant(left) && is_untyped_constant(count) && counts == kUntypedInteger) return type;
  if (!check_count(count, type)) return kErrorType;
  if (!is_open(type)) check_constant_count(count, type);
  return type;
}

// Of a shift or a rotation.
bool BodyChecker::check_count(NodeId count, SourceTypeId shifted) {
  const SourceTypeId type = close(count, type_of(count));
  if (kind_of(type) == SourceTypeKind::Integer) return true;
  if (kind_of(type) != SourceTypeKind::Vector) {
    error(count, kNeedsInteger, {"a count of bits", type});
    return false;
  }
  const bool fits = kind_of(shifted) == SourceTypeKind::Vector &&
                    kind_of(element_of(type)) == SourceTypeKind::Integer &&
                    type_table_.mask_of(type) == type_table_.mask_of(shifted);
  if (!fits)
    error(count, kLaneCounts, {shifted, type}).with_fix("give the counts as many integer lanes, of the same width");
  return fits;
}

void BodyChecker::check_constant_count(NodeId count, SourceTypeId shifted) {
  const u32 width = 8 * types_[types_.lane(shifted)].size;
  const i128 value = integer_at(count).value_or(0);
  if (value >= 0 && value < width) return;
  error(count, kShiftCount, {value, shifted, width - 1})
      .with_fix(value > 0 && width < 64 ? "widen the value with `as` first" : "");
  fail(count);
}

SourceTypeId BodyChecker::type_pointer_arithmetic(NodeId node) {
  const SourceTypeId pointer = type_of(tree_.child(node, 0));
  const SourceTypeId other = close(tree_.child(node, 1), type_of(tree_.child(node, 1)));
  if (kind_of(other) == SourceTypeKind::Integer) return pointer;
  const bool subtracts = tree_[node].op == TokenKind::Minus && kind_of(other) == SourceTypeKind::Pointer;
  if (!subtracts || element_of(other) != element_of(pointer)) {
    error_at(node, kOperandTypes, {tree_[node].op, pointer, other});
  } else if (checker_.lay_out(element_of(pointer), site(node))) {
    if (types_[element_of(pointer)].size > 0) return kI64Type;
    error_at(node, kEmptyElements, {element_of(pointer)});
  }
  return kErrorType;
}

}  // namespace nx::front
