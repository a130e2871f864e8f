// ir/rules/expression.h: an instruction of at most three operands, held by value while it is rewritten.
#pragma once

#include "ir/body.h"

namespace nx {

struct Expression {
  static constexpr u32 kMostOperands = 3;

  Op op = Op::None;
  TypeId type = kVoid;
  u32 operand_count = 0;
  std::array<ValueId, kMostOperands> operands;  // resolved
  i64 imm = 0;
  u32 aux = 0;

  InstrSpec spec() const { return {op, type, {operands.data(), operand_count}, imm, aux}; }
  bool operator==(const Expression&) const = default;
};

inline Expression expression_of(const Body& body, const InstrSpec& spec) {
  Expression expression{spec.op, spec.type, static_cast<u32>(spec.operands.size()), {}, spec.imm, spec.aux};
  for (u32 i = 0; i < expression.operand_count; ++i) expression.operands[i] = body.resolve(spec.operands[i]);
  return expression;
}

inline Expression expression_of(const Body& body, const Instr& instr) {
  return expression_of(body, {instr.op, instr.type, body.operands(instr), instr.imm, instr.aux});
}

}  // namespace nx
