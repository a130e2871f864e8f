// opt/loops/widen.cpp: counts in an i64 where a narrower counter is extended in its loop, as an index is. The extension
// goes, and the index becomes something that versioning and strength reduction can follow.
// Needs: rotated loops. Keeps valid: the analyses. Cost: linear.
// A counter that steps by 1 while it is below a limit cannot wrap, if it started below the type's largest value.
#include "opt/analysis/induction.h"
#include "opt/edit/edges.h"
#include "opt/passes.h"

namespace nx {
namespace {

bool starts_below_top(const Body& body, const Loop& loop, ValueId start, Op relation) {
  if (const std::optional<i64> bits = body.integer_constant(start)) {
    return *bits != (relation == Op::LtU ? -1 : static_cast<i64>(low_mask(bit_width(body.type_of(start)) - 1)));
  }
  if (body.predecessors(loop.entering).size() != 1) return false;
  const BlockId guard = body.predecessors(loop.entering)[0];
  if (!ends_in(body, guard, Op::BrCond) || body.successors(guard)[0] != loop.entering) return false;
  const Instr* test = body.definition(body.operand(body.terminator(guard), 0));
  return test != nullptr && test->op == relation && body.resolve(test->inline_operands[0]) == start;
}

ArenaVector<InstrId> extensions_of(PassContext& context, const Induction& induction, ValueId value, bool is_signed,
                                   bool is_natural) {
  const Body& body = context.body;
  ArenaVector<InstrId> found(context.scratch);
  for (const BlockId block : induction.blocks()) {
    for (const InstrId id : body.instrs_in(block)) {
      const Op op = body[id].op;
      const bool agrees = op == (is_signed ? Op::Sext : Op::Zext) || (op == Op::Zext && is_natural);
      if (agrees && body[id].type == kI64 && body.operand(id, 0) == value) found.push_back(id);
    }
  }
  return found;
}

bool widen_counter(PassContext& context, Induction induction) {
  Body& body = context.body;
  const Loop& loop = induction.loop();
  const std::optional<CountedExit> exit = induction.counted_exit();
  if (!exit || body.type_of(exit->counter) == kI64 || (exit->relation != Op::LtS && exit->relation != Op::LtU))
    return false;
  const InstrId step = body[exit->counter].instr;
  if (!step || body[step].op != Op::Add) return false;
  const ValueId counter = body.resolve(body.operand(step, 0));
  if (induction.constant_step(counter) != 1 || argument_from(body, loop.latch, counter) != exit->counter) return false;
  const ValueId start = argument_from(body, loop.entering, counter);
  if (!starts_below_top(body, loop, start, exit->relation)) return false;
  const bool is_signed = exit->relation == Op::LtS;
  const ArenaVector<InstrId> extensions =
      extensions_of(context, induction, counter, is_signed, body.integer_constant(start).value_or(-1) >= 0);
  if (extensions.empty()) return false;

  const TypeId type = body.type_of(counter);
  const ValueId wide = body.add_param(loop.header, kI64);
  const ValueId limit = induction.before_loop().resize(exit->limit, kI64, is_signed);
  body.append_operand(body.terminator(loop.entering), induction.before_loop().resize(start, kI64, is_signed));
  Builder builder(context.module, body);
  builder.move_before(step);
  const ValueId next = builder.binary(Op::Add, wide, builder.constant(kI64, 1));
  body.append_operand(body.terminator(loop.latch), next);
  body.replace(exit->counter, builder.resize(next, type, false));
  builder.move_before(body[loop.header].first);
  body.replace(counter, builder.resize(wide, type, false));
  for (const InstrId id : extensions) body.replace(body[id].result, wide);

  builder.move_before(body.terminator(exit->block));
  const Op relation = body.successors(exit->block)[0] == exit->outside ? Op::GeS : Op::LtS;
  body.set_operand(body.terminator(exit->block), 0, builder.compare(relation, next, limit));
  return true;
}

}  // namespace

Changed widen_counters(PassContext& context) {
  Changed changed = Changed::Nothing;
  for (const LoopId id : context.loops().ids()) {
    if (is_worth_optimizing(context.body, context.loops()[id]) && widen_counter(context, Induction(context, id)))
      changed = Changed::Instrs;
  }
  return changed;
}

}  // namespace nx
