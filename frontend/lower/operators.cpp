// frontend/lower/operators.cpp: unary and binary operators and `as`, on scalars and vectors.
#include "frontend/check/operations.h"
#include "frontend/lower/body_lowerer.h"
#include "ir/op_info.h"

namespace nx::front::lowering {
namespace {

// The first row that applies a scalar opcode to each lane, and takes a vector for every operand.
Op vector_form(Op scalar) {
  static const std::vector<Op> kForms = [] {
    std::vector<Op> forms;
    for (const Op op : all_ops()) {
      const OpInfo& info = op_info(op);
      if (info.lane_op == Op::None || info.operands[1].pattern == Pattern::LaneOfT) continue;
      const size_t number = static_cast<size_t>(info.lane_op);
      forms.resize(std::max(forms.size(), number + 1));
      if (forms[number] == Op::None) forms[number] = op;
    }
    return forms;
  }();
  return kForms[static_cast<size_t>(scalar)];
}

}  // namespace

ValueId BodyLowerer::by_lane(Op op, TypeId type, std::initializer_list<ValueId> operands) {
  return builder_->emit(is_vector(type) ? vector_form(op) : op, type, operands);
}

ValueId BodyLowerer::splat(SourceTypeId type, ValueId lane) {
  const TypeId vector = shapes_.value_type(type);
  if (body().is_constant(lane)) return body().repeated_constant(vector, body()[lane].bits);
  return builder_->emit(Op::VSplat, vector, {lane});
}

ValueId BodyLowerer::lower_unary(NodeId node) {
  const NodeId operand = tree().child(node, 0);
  const TokenKind op = tree()[node].op;
  if (op == TokenKind::Ampersand) return pointer_to(lasting_place(operand).address);
  const SourceTypeId type = facts(node).type;
  return by_lane(unary_operation(types_, op, types_.lane(type)), shapes_.value_type(type), {scalar(operand)});
}

// A chain grows to the left without limit, so its spine is walked with a stack.
ValueId BodyLowerer::lower_binary(NodeId node) {
  const size_t depth = spine_.size();
  do {
    spine_.push_back(node);
    node = tree().child(node, 0);
  } while (tree().kind(node) == NodeKind::Binary && facts(node).meaning == Meaning::None);

  ValueId value = scalar(node);
  while (true) {
    const NodeId binary = spine_.back();
    spine_.pop_back();
    const TokenKind op = tree()[binary].op;
    if (op == TokenKind::AndAnd || op == TokenKind::OrOr) {
      value = short_circuit(value, binary);
    } else {
      const NodeId right_node = tree().child(binary, 1);
      const ValueId right = scalar(right_node);
      if (op == TokenKind::Slash || op == TokenKind::Percent) locate(binary);
      value = apply_operator(op, type_of(tree().child(binary, 0)), value, type_of(right_node), right);
    }
    if (spine_.size() == depth) return value;
    if (facts(binary).conversion == Conversion::Splat) value = splat(type_of(binary), value);
  }
}

ValueId BodyLowerer::lower_text_equality(NodeId node) {
  const Operand left = evaluate(tree().child(node, 0));
  const ValueId is_equal = call_runtime(RuntimeFunction::TextEqual, {left, evaluate(tree().child(node, 1))})[0];
  return tree()[node].op == TokenKind::EqualEqual ? is_equal : builder_->emit(Op::Not, kBool, {is_equal});
}

ValueId BodyLowerer::apply_operator(TokenKind op, SourceTypeId type, ValueId left, SourceTypeId right_type,
                                    ValueId right) {
  if (types_.kind(type) == SourceTypeKind::Pointer && !is_comparison(op)) {
    return move_pointer(op, type, left, right_type, right);
  }
  const TypeId value_type = shapes_.value_type(type);
  const bool is_integer_type = is_integer(lane_type(value_type));
  // Vectors have no opcodes for `>` and `>=`.
  if (is_vector(value_type) && (op == TokenKind::Greater || op == TokenKind::GreaterEqual)) {
    op = op == TokenKind::Greater ? TokenKind::Less : TokenKind::LessEqual;
    std::swap(left, right);
  }
  const ScalarOperation operation = binary_operation(types_, op, types_.lane(type));
  if (operation.swaps_operands) std::swap(left, right);
  if (is_shift(op)) return shift(operation.op, left, right);
  if (is_integer_type && (op == TokenKind::Slash || op == TokenKind::Percent)) check_divisor(right);
  if (is_vector(value_type) && op == TokenKind::Percent) {
    const ValueId quotient = by_lane(types_[type].is_signed ? Op::DivS : Op::DivU, value_type, {left, right});
    return by_lane(Op::Sub, value_type, {left, by_lane(Op::Mul, value_type, {quotient, right})});
  }
  if (!is_comparison(op)) return by_lane(operation.op, value_type, {left, right});
  return by_lane(operation.op, is_vector(value_type) ? mask_type(value_type) : kBool, {left, right});
}

void BodyLowerer::check_divisor(ValueId divisor) {
  if (body().integer_constant(divisor).value_or(0) != 0) return;
  const TypeId type = body().type_of(divisor);
  const ValueId zero = builder_->constant(type, 0);
  if (!is_vector(type)) return builder_->check(builder_->compare(Op::Ne, divisor, zero), TrapReason::Division);
  const ValueId zero_lanes = builder_->emit(Op::VMaskBits, kI64, {builder_->compare(Op::VEq, divisor, zero)});
  builder_->check(builder_->compare(Op::Eq, zero_lanes, word(0)), TrapReason::Division);
}

ValueId BodyLowerer::move_pointer(TokenKind op, SourceTypeId type, ValueId left, SourceTypeId right_type,
                                  ValueId right) {
  const SourceTypeId element = types_[type].element;
  if (types_.kind(right_type) == SourceTypeKind::Pointer) {
    const ValueId bytes = builder_->binary(Op::Sub, builder_->emit(Op::PtrToInt, kI64, {left}),
                                           builder_->emit(Op::PtrToInt, kI64, {right}));
    return types_[element].size <= 1 ? bytes : builder_->binary(Op::DivS, bytes, word(types_[element].size));
  }
  ValueId count = widen(right, right_type);
  if (op == TokenKind::Minus) {
    const std::optional<i64> known = body().integer_constant(count);
    count = known ? body().constant(kI64, -static_cast<u64>(*known)) : builder_->unary(Op::Neg, count);
  }
  return pointer_to(element_at({element, {left}}, count).address);
}

// Widths are powers of two, so the low bits of a count of any type are the count modulo the width.
ValueId BodyLowerer::shift(Op op, ValueId value, ValueId count) {
  const TypeId type = body().type_of(value);
  if (is_vector(body().type_of(count))) return by_lane(op, type, {value, count});
  const std::optional<i64> known = body().integer_constant(count);
  count = known ? builder_->constant(lane_type(type), *known & (bit_width(lane_type(type)) - 1))
                : builder_->resize(count, lane_type(type), false);
  if (is_vector(type)) op = op == Op::Shl ? Op::VShl : op == Op::ShrS ? Op::VShrS : Op::VShrU;
  return builder_->binary(op, value, count);
}

Operand BodyLowerer::lower_cast(NodeId node) {
  const NodeId operand = tree().child(node, 0);
  const SourceTypeId from = type_of(operand);
  const SourceTypeId to = facts(node).type;
  const Operand value = evaluate(operand);
  if (shapes_.value_type(to) == kVoid) return value;
  if (types_.kind(to) == SourceTypeKind::Enum && types_.kind(from) == SourceTypeKind::Integer) {
    locate(node);
    builder_->check(is_variant_number(value[0], from, to), TrapReason::Enum);
  }
  const Op op = cast_operation(types_, types_.lane(from), types_.lane(to));
  return op == Op::Copy ? Operand(value[0]) : Operand(by_lane(op, shapes_.value_type(to), {value[0]}));
}

}  // namespace nx::front::lowering
