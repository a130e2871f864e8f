// opt/loops/reduce_strength.cpp: gives a product, or an address that the target cannot index for nothing, a parameter
// of its own that steps with the loop. If the counter then does nothing but end the loop, such a pointer takes over.
// Needs: rotated loops. Keeps valid: the analyses. Cost: linear.
// After Cooper, Simpson and Vick, "Operator Strength Reduction".
#include <bit>

#include "ir/op_info.h"
#include "ir/target/costs.h"
#include "opt/analysis/induction.h"
#include "opt/edit/edges.h"
#include "opt/passes.h"

namespace nx {
namespace {

class StrengthReduction {
 public:
  StrengthReduction(PassContext& context, LoopId id, const Costs& costs)
      : context_(context),
        body_(context.body),
        induction_(context, id),
        loop_(induction_.loop()),
        costs_(costs),
        builder_(context.module, body_) {
    const bool is_latch_empty = is_only_jump(body_, loop_.latch) && body_.predecessors(loop_.latch).size() == 1;
    last_block_ = is_latch_empty ? body_.predecessors(loop_.latch)[0] : loop_.latch;
  }

  // Backwards, so that an address is taken before the product within it.
  bool run() {
    u32 added = 0;
    if (context_.loops().loop_of(last_block_) != context_.loops().loop_of(loop_.header)) return false;
    for (BlockId block = last_block_; block != loop_.entering; block = context_.dominators().parent(block)) {
      for (InstrId id = body_[block].last; id;) {
        const InstrId previous = body_[id].previous;
        if (is_unused(body_[id])) {
          body_.erase(id);
        } else if (body_.params(loop_.header).size() < costs_.loop_registers && is_worth_a_param(id)) {
          give_param(id);
          ++added;
        }
        id = previous;
      }
    }
    if (pointer_) replace_exit_test();
    return added > 0;
  }

 private:
  bool is_unused(const Instr& instr) const {
    return instr.result_count == 1 && is_pure(instr.op) && body_[instr.result].use_count == 0;
  }

  bool is_worth_a_param(InstrId id) const {
    const Instr& instr = body_[id];
    if (instr.op != Op::Mul && (instr.op != Op::Gep || instr.operand_count != 2)) return false;
    const ValueId last = body_.resolve(instr.inline_operands[1]);
    const bool is_fixed = induction_.is_invariant(last);
    if (is_fixed && (instr.op == Op::Gep || induction_.is_invariant(body_.resolve(instr.inline_operands[0]))))
      return false;
    if (!induction_.evolves(instr.result)) return false;
    if (instr.op == Op::Mul) return true;
    const bool is_free = std::has_single_bit(instr.aux) && instr.aux <= costs_.largest_scale;
    return !is_free || (body_[last].instr && body_[last].use_count == 1);
  }

  void give_param(InstrId id) {
    const Evolution evolution = induction_.evolution(body_[id].result);
    const TypeId type = body_[id].type;
    const ValueId param = body_.add_param(loop_.header, type);
    const std::optional<i64> step = body_.integer_constant(evolution.step);
    const bool is_small_step = step && *step != 0 && fits_signed(*step, 24);
    move_to_end_of_turn();
    const ValueId next = type != kPtr    ? builder_.binary(Op::Add, param, evolution.step)
                         : is_small_step ? builder_.offset(param, *step)
                                         : builder_.element(param, evolution.step, 1);
    body_.append_operand(body_.terminator(loop_.entering), evolution.start);
    body_.append_operand(body_.terminator(loop_.latch), next);
    if (type == kPtr && is_small_step && is_accessed(id)) pointer_ = next;
    body_.replace(body_[id].result, param);
    body_.erase(id);
  }

  // Before the last branch and its comparison, which back ends want side by side.
  void move_to_end_of_turn() {
    const InstrId last = body_.terminator(last_block_);
    const InstrId previous = body_[last].previous;
    const bool is_test = previous && op_info(body_[previous].op).family == Family::Compare;
    builder_.move_before(is_test ? previous : last);
  }

  bool is_accessed(InstrId gep) const {
    constexpr u32 kFarthestAccess = 32;
    InstrId id = body_[gep].next;
    for (u32 distance = 0; id && distance < kFarthestAccess; id = body_[id].next, ++distance) {
      if ((body_[id].op == Op::Load || body_[id].op == Op::Store) && body_.operand(id, 0) == body_[gep].result)
        return true;
    }
    return false;
  }

  bool runs_to_its_end() const {
    for (const BlockId block : induction_.blocks()) {
      for (const InstrId id : body_.instrs_in(block)) {
        if (has_effect(body_[id].op, effects::kTraps | effects::kOrdered)) return false;
      }
    }
    return induction_.exit_count() == 1;
  }

  // Every iteration runs and accesses the pointer, so it cannot go round the address space and meet its end too soon.
  void replace_exit_test() {
    const std::optional<CountedExit> exit = induction_.counted_exit();
    if (!exit || exit->block != last_block_ || body_[exit->counter].use_count != 2) return;
    const Instr* step = body_.definition(exit->counter);
    const ValueId counter = step != nullptr ? body_.resolve(step->inline_operands[0]) : ValueId{};
    if (!counter || !induction_.constant_step(counter) || body_[counter].use_count != 1 || !runs_to_its_end()) return;
    const std::optional<TurnCount> count = induction_.turn_count(*exit);
    if (!count || body_.integer_constant(count->condition) != 1) return;
    const Evolution evolution = induction_.evolution(pointer_);
    const ValueId end = induction_.value_after(induction_.before_loop(), evolution, count->turns);
    const InstrId branch = body_.terminator(last_block_);
    builder_.move_before(branch);
    body_.set_operand(
        branch, 0,
        builder_.compare(body_.successors(last_block_)[0] == exit->outside ? Op::Eq : Op::Ne, pointer_, end));
  }

  PassContext& context_;
  Body& body_;
  Induction induction_;
  const Loop& loop_;
  const Costs& costs_;
  Builder builder_;
  BlockId last_block_;  // that every iteration runs
  ValueId pointer_;     // for the next iteration
};

}  // namespace

Changed reduce_strength(PassContext& context) {
  const Costs costs = costs_of(context.module.target_of(context.body.function()));
  Changed changed = Changed::Nothing;
  for (const LoopId id : context.loops().ids()) {
    const Loop& loop = context.loops()[id];
    if (loop.is_innermost && is_worth_optimizing(context.body, loop) && StrengthReduction(context, id, costs).run())
      changed = Changed::Instrs;
  }
  return changed;
}

}  // namespace nx
