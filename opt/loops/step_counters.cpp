// opt/loops/step_counters.cpp: lets a counter and its next value share a register. The step moves down to its first
// use, and an access after it that was indexed by the old value takes the new one, with its offset corrected.
// Needs: nothing; `simplify` would undo it. Keeps valid: the analyses. Cost: linear.
#include "ir/op_info.h"
#include "opt/analysis/induction.h"
#include "opt/edit/edges.h"
#include "opt/passes.h"

namespace nx {
namespace {

// It stays above a comparison that the branch may be fused with.
void move_to_first_use(Body& body, InstrId step) {
  constexpr u32 kFarthest = 256;
  InstrId user = body[step].next;
  for (u32 distance = 0; body[user].next && distance < kFarthest; ++distance, user = body[user].next) {
    const std::span<const ValueId> operands = body.operands(user);
    if (std::find(operands.begin(), operands.end(), body[step].result) != operands.end()) break;
    if (!body[body[user].next].next && op_info(body[user].op).family == Family::Compare) break;
  }
  body.move(step, body[step].block, user);
}

class CounterSteps {
 public:
  explicit CounterSteps(PassContext& context)
      : context_(context),
        body_(context.body),
        builder_(context.module, body_),
        is_step_(context.scratch, body_.instr_ids().size()),
        stepped_(context.scratch, body_.value_ids().size()) {}

  Changed run() {
    for (const LoopId id : context_.loops().ids()) {
      if (is_worth_optimizing(body_, context_.loops()[id])) find_steps(Induction(context_, id));
    }
    for (const BlockId block : context_.order().blocks()) {
      for (const InstrId id : body_.instrs_in(block)) {
        const Instr& instr = body_[id];
        if (is_step_[id]) stepped_[instr.inline_operands[0]] = instr.result;
        if (instr.op == Op::Load || instr.op == Op::Store || (instr.op == Op::Gep && instr.operand_count == 1))
          reindex(id);
      }
    }
    return changed_;
  }

 private:
  void find_steps(const Induction& induction) {
    for (const ValueId param : body_.params(induction.loop().header)) {
      if (!fits_signed(induction.constant_step(param).value_or(INT64_MAX), 8) || body_.type_of(param) == kPtr) continue;
      const InstrId step = body_[argument_from(body_, induction.loop().latch, param)].instr;
      move_to_first_use(body_, step);
      is_step_[step] = true;
      changed_ |= Changed::Little;
    }
  }

  // The same `gep` by the counter's next value, if that exists here.
  ValueId stepped_pointer(ValueId pointer, InstrId user) {
    const Instr* gep = body_.definition(pointer);
    if (gep == nullptr || gep->op != Op::Gep || gep->operand_count != 2 || !fits_signed(gep->aux, 16)) return {};
    const auto is_available = [&](ValueId value) {
      return value && context_.dominators().dominates(body_.defining_block(value), body_[user].block);
    };
    const ValueId next = stepped_[gep->inline_operands[1]];
    if (!is_available(next)) return {};
    if (!is_available(stepped_[pointer])) {
      builder_.move_before(user);
      stepped_[pointer] = builder_.element(gep->inline_operands[0], next, gep->aux, gep->imm);
    }
    return stepped_[pointer];
  }

  void reindex(InstrId id) {
    const ValueId pointer = fits_signed(body_[id].imm, 24) ? stepped_pointer(body_.operand(id, 0), id) : ValueId{};
    if (!pointer) return;
    const Instr& gep = *body_.definition(pointer);
    body_[id].imm -= *body_.integer_constant(body_.definition(gep.inline_operands[1])->inline_operands[1]) * gep.aux;
    body_.set_operand(id, 0, pointer);
    changed_ = Changed::Instrs;
  }

  PassContext& context_;
  Body& body_;
  Builder builder_;
  SideTable<InstrId, bool> is_step_;
  SideTable<ValueId, ValueId> stepped_;  // of a counter or a `gep` by one, once the walk has passed it
  Changed changed_ = Changed::Nothing;
};

}  // namespace

Changed step_counters(PassContext& context) { return CounterSteps(context).run(); }

}  // namespace nx
