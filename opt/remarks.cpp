// opt/remarks.cpp: says which checks are left, for `--remarks`. The passes that remove one say so themselves.
// Needs: nothing. Changes nothing. Cost: linear.
#include "opt/analysis/facts.h"
#include "opt/passes.h"

namespace nx {
namespace {

std::string_view reason_for_keeping(const Body& body, const Instr& check) {
  const ValueId condition = check.inline_operands[0];
  if (body.is_constant(condition)) return "check kept: it always fails";
  if (check.aux == static_cast<u32>(TrapReason::Division)) return "check kept: the divisor may be zero";
  if (!is_bounds_check(check)) return "check kept: nothing before it shows that it holds";
  const Instr* test = body.definition(condition);
  const Instr* index = test != nullptr ? body.definition(test->inline_operands[0]) : nullptr;
  if (index != nullptr && (index->op == Op::Sext || index->op == Op::Zext))
    index = body.definition(index->inline_operands[0]);
  if (index != nullptr && index->op == Op::Load && test->op != Op::GtU && test->op != Op::Ne)
    return "check kept: the index comes from memory";
  return "check kept: nothing before it bounds the index by the length";
}

}  // namespace

Changed remark_on_checks(PassContext& context) {
  if (!context.wants_remarks()) return Changed::Nothing;
  const Body& body = context.body;
  for (const BlockId block : context.order().blocks()) {
    for (const InstrId id : body.instrs_in(block)) {
      if (body[id].op == Op::Check && !body[block].is_cold)
        context.remark(body[id].location, reason_for_keeping(body, body[id]));
    }
  }
  return Changed::Nothing;
}

}  // namespace nx
