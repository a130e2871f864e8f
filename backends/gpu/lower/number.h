// backends/gpu/lower/number.h: values with C++'s operators, so that an expansion reads as the formula that it is.
// Shifts and comparisons are unsigned. C++ leaves the order of operands open, which would make the output depend on
// the compiler, so an operator only records its operands, and `value` writes the instructions, left to right.
#pragma once

#include <concepts>
#include <memory>

#include "ir/builder.h"

namespace nx::gpu {

class Number {
 public:
  Number() = default;
  Number(Builder& builder, ValueId value);
  Number(Op op, TypeId type, std::initializer_list<Number> operands, i64 imm = 0);

  TypeId type() const;
  // Writes it where the builder is, unless that has happened. So call this before a branch that may skip its first use.
  ValueId value() const;
  Number now() const { return value(), *this; }
  std::optional<i64> known() const;
  Number constant(TypeId type, i64 bits) const;
  Number constant(i64 bits) const { return constant(type(), bits); }

 private:
  struct Node;
  std::shared_ptr<Node> node_;
};

// These have the type of their first operand, or are comparisons.
Number apply(Op op, const Number& a);
Number apply(Op op, const Number& a, const Number& b);
inline Number apply(Op op, const Number& a, std::integral auto b) {
  return apply(op, a, a.constant(static_cast<i64>(b)));
}

Number choose(const Number& condition, const Number& if_true, const Number& if_false);
Number resize(const Number& a, TypeId type, bool is_signed = false);
inline Number convert(Op op, TypeId type, const Number& a) { return {op, type, {a}}; }
inline Number bits_of(const Number& a) { return convert(Op::Bitcast, integer_type(size_of(a.type())), a); }

Number operator+(const Number& a, const auto& b) { return apply(Op::Add, a, b); }
Number operator-(const Number& a, const auto& b) { return apply(Op::Sub, a, b); }
Number operator*(const Number& a, const auto& b) { return apply(Op::Mul, a, b); }
Number operator&(const Number& a, const auto& b) { return apply(Op::And, a, b); }
Number operator|(const Number& a, const auto& b) { return apply(Op::Or, a, b); }
Number operator^(const Number& a, const auto& b) { return apply(Op::Xor, a, b); }
Number operator<<(const Number& a, const auto& b) { return apply(Op::Shl, a, b); }
Number operator>>(const Number& a, const auto& b) { return apply(Op::ShrU, a, b); }
inline Number operator~(const Number& a) { return apply(Op::Not, a); }
inline Number operator-(const Number& a) { return apply(Op::Neg, a); }
Number equal(const Number& a, const auto& b) { return apply(Op::Eq, a, b); }
Number differs(const Number& a, const auto& b) { return apply(Op::Ne, a, b); }
Number below(const Number& a, const auto& b) { return apply(Op::LtU, a, b); }
inline Number is_negative(const Number& a) { return apply(Op::LtS, a, 0); }

}  // namespace nx::gpu
