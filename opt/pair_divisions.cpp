// opt/pair_divisions.cpp: where both the quotient and the remainder of two values are needed, divides once and
// multiplies back. It runs late, since range analysis knows more about a remainder than about a difference.
// Needs: nothing. Keeps valid: the analyses. Cost: sorts the divisions.
#include <tuple>

#include "opt/passes.h"

namespace nx {
namespace {

struct Division {
  ValueId dividend;
  ValueId divisor;
  bool is_signed = false;
  u32 place = 0;  // in reverse postorder
  InstrId instr;
  BlockId block;
  bool is_remainder = false;

  auto operands() const { return std::tuple(dividend.index, divisor.index, is_signed); }
};

ArenaVector<Division> sorted_divisions(PassContext& context) {
  const Body& body = context.body;
  ArenaVector<Division> divisions(context.scratch);
  for (const BlockId block : context.order().blocks()) {
    for (const InstrId id : body.instrs_in(block)) {
      const Op op = body[id].op;
      if (op != Op::DivS && op != Op::DivU && op != Op::RemS && op != Op::RemU) continue;
      divisions.push_back({body.operand(id, 0), body.operand(id, 1), op == Op::DivS || op == Op::RemS, divisions.size(),
                           id, block, op == Op::RemS || op == Op::RemU});
    }
  }
  std::sort(divisions.begin(), divisions.end(), [](const Division& a, const Division& b) {
    return std::pair(a.operands(), a.place) < std::pair(b.operands(), b.place);
  });
  return divisions;
}

}  // namespace

Changed pair_divisions(PassContext& context) {
  Body& body = context.body;
  const ArenaVector<Division> divisions = sorted_divisions(context);
  Changed changed = Changed::Nothing;
  for (u32 i = 0; i + 1 < divisions.size(); ++i) {
    const Division& first = divisions[i];
    const Division& second = divisions[i + 1];
    if (first.operands() != second.operands() || first.is_remainder == second.is_remainder) continue;
    if (!context.dominators().dominates(first.block, second.block)) continue;
    const InstrId quotient = first.is_remainder ? second.instr : first.instr;
    const InstrId remainder = first.is_remainder ? first.instr : second.instr;
    if (first.is_remainder) body.move(quotient, first.block, remainder);
    Builder builder = context.builder();
    builder.move_before(remainder);
    const ValueId rest =
        builder.binary(Op::Sub, first.dividend, builder.binary(Op::Mul, body[quotient].result, first.divisor));
    body.replace(body[remainder].result, rest);
    body.erase(remainder);
    changed = Changed::Instrs;
    ++i;
  }
  return changed;
}

}  // namespace nx
