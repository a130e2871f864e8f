// frontend/check/folding.cpp: the values of constant expressions. Each is folded as it is checked: typed ones by the
// IR's own semantics, untyped ones exactly.
//
// Operators on vectors fold only where a constant is required, since a fault in them is otherwise a trap.
#include <cmath>

#include "frontend/check/body_checker.h"
#include "frontend/check/operations.h"
#include "ir/eval/eval.h"

namespace nx::front {
namespace {

template <typename Number>
bool compare(TokenKind op, Number a, Number b) {
  switch (op) {
    case TokenKind::EqualEqual: return a == b;
    case TokenKind::NotEqual: return a != b;
    case TokenKind::Less: return a < b;
    case TokenKind::LessEqual: return a <= b;
    case TokenKind::Greater: return a > b;
    default: return a >= b;
  }
}

// Nothing if it takes more than 128 bits. A divisor is not zero, and a count is not negative.
std::optional<i128> exact_result(TokenKind op, i128 a, i128 b) {
  i128 result = 0;
  bool overflows = false;
  const int count = static_cast<int>(std::clamp<i128>(b, 0, 127));
  switch (op) {
    case TokenKind::Plus: overflows = __builtin_add_overflow(a, b, &result); break;
    case TokenKind::Minus: overflows = __builtin_sub_overflow(a, b, &result); break;
    case TokenKind::Star: overflows = __builtin_mul_overflow(a, b, &result); break;
    case TokenKind::Slash: return b == -1 ? exact_result(TokenKind::Minus, 0, a) : a / b;
    case TokenKind::Percent: return b == -1 ? 0 : a % b;
    case TokenKind::Ampersand: return a & b;
    case TokenKind::Pipe: return a | b;
    case TokenKind::Caret: return a ^ b;
    case TokenKind::ShiftRight: return a >> count;
    default: result = a << count; overflows = a != 0 && (b > count || result >> count != a);
  }
  return overflows ? std::nullopt : std::optional(result);
}

double real_result(TokenKind op, double a, double b) {
  return op == TokenKind::Plus ? a + b : op == TokenKind::Minus ? a - b : op == TokenKind::Star ? a * b : a / b;
}

bool divides(TokenKind op) { return op == TokenKind::Slash || op == TokenKind::Percent; }

}  // namespace

SourceTypeId BodyChecker::record_constant(NodeId node, ConstantId constant) {
  return constant ? record(node, program_.constants[constant].type, Meaning::Constant, constant.index) : fail(node);
}

SourceTypeId BodyChecker::record_untyped(NodeId node, SourceTypeId type, const Untyped& value) {
  return record(node, type, Meaning::Untyped, checker_.untyped.add(value).index);
}

SourceTypeId BodyChecker::record_integer(NodeId node, i128 value, bool may_wrap) {
  return record_untyped(node, kUntypedInteger, {.integer = value, .may_wrap = may_wrap});
}

SourceTypeId BodyChecker::record_bool(NodeId node, bool value) {
  return record_constant(node, constant_table_.scalar(kBoolType, value));
}

std::optional<i128> BodyChecker::integer_at(NodeId node) {
  if (facts(node).type == kUntypedInteger && is_untyped_constant(node)) return untyped_at(node).integer;
  if (!is_constant(node) || kind_of(facts(node).type) != SourceTypeKind::Integer) return std::nullopt;
  return constant_table_.integer(facts(node).constant());
}

std::optional<std::vector<ConstantId>> BodyChecker::constants_of(NodeList nodes) {
  if (!std::ranges::all_of(nodes, [&](NodeId node) { return is_constant(node); })) return std::nullopt;
  std::vector<ConstantId> constants;
  constants.reserve(nodes.size());
  for (const NodeId node : nodes) constants.push_back(facts(node).constant());
  return constants;
}

// Of a constant. A part lies inside its whole.
DataPlace BodyChecker::data_place(NodeId node) {
  u64 offset = 0;
  for (NodeId whole = whole_of(node); whole && is_constant(whole); node = whole, whole = whole_of(node)) {
    if (tree_.kind(node) == NodeKind::Member) {
      const PositionId position = checker_.find_member(types_[type_of(whole)].declaration, tree_.name(node));
      offset += types_.fields(type_of(whole))[position.index].offset;
    } else if (tree_.kind(node) == NodeKind::Index) {
      offset += static_cast<u64>(*integer_at(tree_.child(node, 1))) * types_[type_of(node)].size;
    }
  }
  if (tree_.kind(node) != NodeKind::Index) return {facts(node).constant(), offset};
  const Constant slice = constant_at(tree_.child(node, 0));
  const u64 index = static_cast<u64>(*integer_at(tree_.child(node, 1)));
  return {slice.target(), slice.bits + index * types_[type_of(node)].size + offset};
}

template <typename LaneFolder>
SourceTypeId BodyChecker::fold_lanes(NodeId node, SourceTypeId type, LaneFolder fold_lane) {
  const auto lane_of = [&](NodeId operand, u32 lane) {
    const ConstantId whole = facts(operand).constant();
    return kind_of(facts(operand).type) == SourceTypeKind::Vector ? constant_table_.part(whole, lane) : whole;
  };
  const NodeId first = tree_.child(node, 0);
  const NodeId second = tree_.kind(node) == NodeKind::Binary ? tree_.child(node, 1) : first;
  if (kind_of(type) != SourceTypeKind::Vector) {
    return record_constant(node, fold_lane(facts(first).constant(), facts(second).constant()));
  }
  if (!needs_constant_) return record(node, type);
  std::vector<ConstantId> lanes;
  for (u32 lane = 0; lane < types_[type].count; ++lane) {
    const ConstantId left = lane_of(first, lane);
    lanes.push_back(fold_lane(left, lane_of(second, lane)));
    if (!lanes.back()) return fail(node);
  }
  return record_constant(node, constant_table_.parts(type, lanes));
}

SourceTypeId BodyChecker::fold_unary(NodeId node, SourceTypeId type) {
  const NodeId operand = tree_.child(node, 0);
  if (is_untyped_constant(operand)) {
    const Untyped value = untyped_at(operand);
    if (type == kUntypedFloat) return record_untyped(node, type, {0, -value.real, -value.single});
    if (tree_[node].op == TokenKind::Tilde) return record_integer(node, ~value.integer, true);
    if (const std::optional<i128> negated = exact_result(TokenKind::Minus, 0, value.integer))
      return record_integer(node, *negated);
    error_at(node, kConstantOverflow);
    return fail(node);
  }
  if (!is_constant(operand)) return record(node, type);
  const SourceTypeId lane = types_.lane(type);
  const TypeId value = value_type(types_, lane);
  return fold_lanes(node, type, [&](ConstantId part, ConstantId) {
    const u64 bits = canonical_bits(value, program_.constants[part].bits);
    return constant_table_.scalar(lane,
                                  evaluate_scalar(unary_operation(types_, tree_[node].op, lane), value, value, bits));
  });
}

SourceTypeId BodyChecker::fold_binary(NodeId node, SourceTypeId type) {
  const NodeId left = tree_.child(node, 0);
  const NodeId right = tree_.child(node, 1);
  if (is_untyped_constant(left) && (is_untyped_constant(right) || is_constant(right))) return fold_untyped(node);
  if (type_of(left) == kStrType && (!is_constant(left) || !is_constant(right))) {
    checker_.need_runtime(RuntimeFunction::TextEqual);
    return record(node, type, Meaning::TextEquality);
  }
  if (!is_constant(left) || !is_constant(right)) return record(node, type);
  if (type_of(left) == kStrType) {
    const bool is_equal = constant_table_.text(facts(left).constant()) == constant_table_.text(facts(right).constant());
    return record_bool(node, is_equal == (tree_[node].op == TokenKind::EqualEqual));
  }
  if (types_.is_address(type_of(left))) return fold_addresses(node, type);
  return fold_lanes(node, type,
                    [&](ConstantId a, ConstantId b) { return fold_scalars(node, types_.lane(type), a, b); });
}

// An address is a number, a function, or an offset into some data. Only those with one base have a known distance.
SourceTypeId BodyChecker::fold_addresses(NodeId node, SourceTypeId type) {
  const TokenKind op = tree_[node].op;
  const Constant left = constant_at(tree_.child(node, 0));
  const Constant right = constant_at(tree_.child(node, 1));
  if (!types_.is_address(right.type)) return fold_pointer_offset(node, type);
  if (left.kind == right.kind && left.reference == right.reference) {
    if (is_comparison(op)) return record_bool(node, compare(op, left.bits, right.bits));
    const i64 distance = static_cast<i64>(left.bits - right.bits) / i64{types_[element_of(left.type)].size};
    return record_constant(node, constant_table_.scalar(type, static_cast<u64>(distance)));
  }
  // Two `extern` declarations may name one function.
  const auto is_defined_function = [&](const Constant& address) {
    return address.kind == ConstantKind::Function && program_.instances[address.function()].block;
  };
  const bool differ = left.is_zero || right.is_zero || (is_defined_function(left) && is_defined_function(right));
  return differ && is_equality(op) ? record_bool(node, op == TokenKind::NotEqual) : record(node, type);
}

SourceTypeId BodyChecker::fold_pointer_offset(NodeId node, SourceTypeId type) {
  const Constant pointer = constant_at(tree_.child(node, 0));
  if (!checker_.lay_out(element_of(type), site(node))) return fail(node);
  const u64 distance = static_cast<u64>(*integer_at(tree_.child(node, 1))) * types_[element_of(type)].size;
  const u64 moved = pointer.bits + (tree_[node].op == TokenKind::Plus ? distance : -distance);
  if (pointer.kind == ConstantKind::Bits) return record_constant(node, constant_table_.scalar(type, moved));
  const bool stays_inside =
      pointer.kind == ConstantKind::Address && moved <= types_[program_.constants[pointer.target()].type].size;
  return stays_inside ? record_constant(node, constant_table_.address(type, {pointer.target(), moved}))
                      : record(node, type);
}

ConstantId BodyChecker::fold_scalars(NodeId node, SourceTypeId type, ConstantId left, ConstantId right) {
  const TokenKind op = tree_[node].op;
  const SourceTypeId operand = program_.constants[left].type;
  const TypeId value = value_type(types_, operand);
  u64 a = canonical_bits(value, program_.constants[left].bits);
  u64 b = canonical_bits(value, program_.constants[right].bits);
  if (divides(op) && is_integer(value) && b == 0) {
    error_at(node, kDivisionByZero);
    return {};
  }
  const ScalarOperation operation = binary_operation(types_, op, operand);
  if (operation.swaps_operands) std::swap(a, b);
  if (!is_comparison(op)) return constant_table_.scalar(type, evaluate_scalar(operation.op, value, value, a, b));
  const u64 holds = evaluate_scalar(operation.op, kBool, value, a, b);
  return constant_table_.scalar(type, type == kBoolType ? holds : -holds);
}

// The right operand is untyped too, unless it is a shift's count.
SourceTypeId BodyChecker::fold_untyped(NodeId node) {
  const TokenKind op = tree_[node].op;
  const NodeId left = tree_.child(node, 0);
  const NodeId right = tree_.child(node, 1);
  if (type_of(left) == kUntypedFloat || type_of(right) == kUntypedFloat) {
    const auto real_at = [&](NodeId side) {
      return type_of(side) == kUntypedFloat ? untyped_at(side).real : static_cast<double>(untyped_at(side).integer);
    };
    if (is_comparison(op)) return record_bool(node, compare(op, real_at(left), real_at(right)));
    const double result = real_result(op, real_at(left), real_at(right));
    return record_untyped(node, kUntypedFloat, {0, result, static_cast<float>(result)});
  }
  const i128 a = *integer_at(left);
  const i128 b = *integer_at(right);
  if (is_comparison(op)) return record_bool(node, compare(op, a, b));
  if (divides(op) && b == 0) {
    error_at(node, kDivisionByZero);
  } else if (is_shift(op) && b < 0) {
    error(right, kShiftCount, {b, kUntypedInteger, 127});
  } else if (const std::optional<i128> result = exact_result(op, a, b)) {
    const bool drops = op == TokenKind::Slash && b != -1 && a % b != 0;
    const bool has_remainder = drops || (tree_.kind(left) != NodeKind::Name && untyped_at(left).has_remainder);
    return record_untyped(node, kUntypedInteger, {.integer = *result, .has_remainder = has_remainder});
  } else {
    error_at(node, kConstantOverflow);
  }
  return fail(node);
}

SourceTypeId BodyChecker::fold_cast(NodeId node, SourceTypeId type) {
  const NodeId operand = tree_.child(node, 0);
  if (!is_constant(operand)) return record(node, type);
  if (type_of(operand) == type || (types_.is_address(type_of(operand)) && types_.is_address(type))) {
    return record_constant(node, constant_table_.with_type(facts(operand).constant(), type));
  }
  if (types_.is_address(type_of(operand)) && constant_at(operand).kind != ConstantKind::Bits) return record(node, type);
  return fold_lanes(node, type,
                    [&](ConstantId part, ConstantId) { return fold_scalar_cast(node, part, types_.lane(type)); });
}

ConstantId BodyChecker::fold_scalar_cast(NodeId node, ConstantId value, SourceTypeId type) {
  const Constant constant = program_.constants[value];
  if (kind_of(type) == SourceTypeKind::Enum) {
    const i128 number = constant_table_.integer(value);
    for (const Variant& variant : types_.variants(type)) {
      if (integer_of(types_[type], variant.number) == number) return constant_table_.scalar(type, variant.number);
    }
    error_at(node, kNoSuchVariantNumber, {type, number});
    return {};
  }
  const Op op = cast_operation(types_, constant.type, type);
  if (op == Op::Copy || op == Op::PtrToInt) return constant_table_.scalar(type, constant.bits);
  const TypeId from = value_type(types_, constant.type);
  return constant_table_.scalar(
      type, evaluate_scalar(op, value_type(types_, type), from, canonical_bits(from, constant.bits)));
}

SourceTypeId BodyChecker::fold_index(NodeId node, SourceTypeId type) {
  const NodeId base = tree_.child(node, 0);
  const std::optional<i128> index = is_constant(base) ? integer_at(tree_.child(node, 1)) : std::nullopt;
  const SourceTypeKind kind = kind_of(type_of(base));
  if (!index || kind == SourceTypeKind::Pointer) return record(node, type);
  const u32 length = kind == SourceTypeKind::Slice ? constant_at(base).count : types_[type_of(base)].count;
  if (*index >= 0 && *index < length) {
    return record_constant(node, constant_table_.part(facts(base).constant(), static_cast<u32>(*index)));
  }
  if (kind == SourceTypeKind::Vector && !needs_constant_) return record(node, type);
  error_at(node, kIndexOutOfRange, {*index, length});
  return fail(node);
}

SourceTypeId BodyChecker::fold_slice(NodeId node, SourceTypeId type) {
  const NodeList parts = tree_.children(node);
  const SourceTypeKind kind = kind_of(type_of(parts[0]));
  if (!is_constant(parts[0]) || kind == SourceTypeKind::Pointer) return record(node, type);
  const Constant whole = constant_at(parts[0]);
  const u32 length = kind == SourceTypeKind::Slice ? whole.count : types_[whole.type].count;
  const std::optional<i128> start = parts[1] ? integer_at(parts[1]) : 0;
  const std::optional<i128> end = parts[2] ? integer_at(parts[2]) : length;
  if (!start || !end) return record(node, type);
  if (*start < 0 || *start > *end || *end > length) {
    if (!needs_constant_) return record(node, type);
    error_at(node, kSliceOutOfRange, {*start, *end, length});
    return fail(node);
  }
  if (kind == SourceTypeKind::Slice && whole.is_zero) return record_constant(node, facts(parts[0]).constant());
  DataPlace place = kind == SourceTypeKind::Slice ? DataPlace{whole.target(), whole.bits} : data_place(parts[0]);
  place.offset += static_cast<u64>(*start) * types_[element_of(type)].size;
  return record_constant(node, constant_table_.slice(type, place, static_cast<u32>(*end - *start)));
}

}  // namespace nx::front
