#include "backends/gpu/lower/number.h"

#include "ir/op_info.h"

namespace nx::gpu {

struct Number::Node {
  Builder* builder = nullptr;
  TypeId type;
  ValueId value;
  Op op = Op::None;
  i64 imm = 0;
  std::vector<Number> operands;
};

Number::Number(Builder& builder, ValueId value)
    : node_(std::make_shared<Node>(Node{&builder, builder.body().type_of(value), value})) {}

Number::Number(Op op, TypeId type, std::initializer_list<Number> operands, i64 imm)
    : node_(std::make_shared<Node>(Node{operands.begin()->node_->builder, type, {}, op, imm, operands})) {}

TypeId Number::type() const { return node_->type; }

// It recurses as deep as one formula is.
ValueId Number::value() const {
  Node& node = *node_;
  if (node.operands.empty()) return node.value;
  std::array<ValueId, 4> values;
  for (size_t i = 0; i < node.operands.size(); ++i) values[i] = node.operands[i].value();
  const InstrSpec spec{node.op, node.type, {values.data(), node.operands.size()}, node.imm};
  node.operands.clear();
  Builder& builder = *node.builder;
  const bool is_arithmetic = op_info(node.op).family < Family::Memory;
  return node.value = is_arithmetic ? builder.emit(spec) : builder.body()[builder.insert(spec)].result;
}

std::optional<i64> Number::known() const { return node_->builder->body().integer_constant(value()); }

Number Number::constant(TypeId type, i64 bits) const { return {*node_->builder, node_->builder->constant(type, bits)}; }

Number apply(Op op, const Number& a) { return {op, a.type(), {a}}; }

Number apply(Op op, const Number& a, const Number& b) {
  return {op, op_info(op).family == Family::Compare ? kBool : a.type(), {a, b}};
}

Number choose(const Number& condition, const Number& if_true, const Number& if_false) {
  return {Op::Select, if_true.type(), {condition, if_true, if_false}};
}

Number resize(const Number& a, TypeId type, bool is_signed) {
  if (a.type() == type) return a;
  if (a.type() != kBool && size_of(type) < size_of(a.type())) return convert(Op::Trunc, type, a);
  return convert(is_signed ? Op::Sext : Op::Zext, type, a);
}

}  // namespace nx::gpu
