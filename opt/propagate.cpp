// opt/propagate.cpp: finds the constants and copies that only hold if a loop is first assumed to keep them.
// It evaluates the blocks in order, over the edges that can be taken, until nothing changes; `simplify` then folds.
// Needs: nothing. Keeps valid: the analyses. Cost: linear, for at most kMostSweeps sweeps.
// After Wegman and Zadeck, "Constant Propagation with Conditional Branches".
#include "ir/op_info.h"
#include "ir/rules/fold.h"
#include "opt/edit/edges.h"
#include "opt/passes.h"

namespace nx {
namespace {

class Propagation {
 public:
  explicit Propagation(PassContext& context)
      : body_(context.body),
        order_(context.order()),
        equal_(context.scratch, body_.value_ids().size()),
        is_reached_(context.scratch, body_.block_ids().size()) {}

  Changed run() {
    constexpr u32 kMostSweeps = 8;
    is_reached_[kEntryBlock] = true;
    for (u32 sweeps = 0; sweeps < kMostSweeps; ++sweeps) {
      for (const BlockId block : order_.blocks()) {
        if (is_reached_[block]) evaluate_block(block);
      }
      if (guesses_hold()) return replace_params();
    }
    return Changed::Nothing;
  }

 private:
  // A constant, another value, or the value itself.
  ValueId equal_of(ValueId value) const { return equal_.covers(value) && equal_[value] ? equal_[value] : value; }

  ValueId meet_arguments(ValueId param, bool with_back_edges) const {
    ValueId only;
    for (const BlockId predecessor : body_.predecessors(body_[param].block)) {
      if (!is_reached_[predecessor] || (!with_back_edges && order_.is_back_edge(predecessor, body_[param].block)))
        continue;
      const ValueId argument = equal_of(argument_from(body_, predecessor, param));
      if (only && argument != only) return param;
      only = argument;
    }
    return only;
  }

  void evaluate_block(BlockId block) {
    // A parameter that has not been seen to vary is taken to keep the value that enters its loop.
    for (const ValueId param : body_.params(block)) {
      if (block != kEntryBlock && equal_[param] != param) equal_[param] = meet_arguments(param, false);
    }
    for (const InstrId id : body_.instrs_in(block)) {
      const Instr& instr = body_[id];
      if (instr.result_count != 1 || instr.operand_count == 0 || instr.operand_count > Expression::kMostOperands)
        continue;
      equal_[instr.result] = body_.is_constant(equal_of(instr.inline_operands[0])) ? evaluate_instr(instr) : ValueId{};
    }
    const Instr& last = body_[body_.terminator(block)];
    const bool decides = last.op == Op::BrCond || last.op == Op::Switch;
    if (const auto bits = decides ? body_.integer_constant(equal_of(last.inline_operands[0])) : std::nullopt) {
      is_reached_[body_.successors(block)[taken_successor(body_, block, *bits)]] = true;
    } else {
      for (const BlockId successor : body_.successors(block)) is_reached_[successor] = true;
    }
  }

  ValueId evaluate_instr(const Instr& instr) {
    Expression expression = expression_of(body_, instr);
    for (u32 i = 0; i < instr.operand_count; ++i) expression.operands[i] = equal_of(expression.operands[i]);
    return fold_constants(body_, expression);
  }

  bool guesses_hold() {
    bool hold = true;
    for (const BlockId block : order_.blocks().subspan(1)) {
      for (const ValueId param : body_.params(block)) {
        if (!is_reached_[block] || equal_[param] == param || meet_arguments(param, true) == equal_[param]) continue;
        equal_[param] = param;
        hold = false;
      }
    }
    return hold;
  }

  // A value stands in for a parameter only where no edge has to go first, so that it dominates the uses already.
  Changed replace_params() {
    const bool reaches_all =
        std::all_of(order_.blocks().begin(), order_.blocks().end(), [&](BlockId block) { return is_reached_[block]; });
    Changed changed = Changed::Nothing;
    for (const BlockId block : order_.blocks()) {
      for (const ValueId param : body_.params(block)) {
        const ValueId equal = equal_of(param);
        if (equal == param || !(reaches_all || body_.is_constant(equal))) continue;
        body_.replace(param, equal);
        changed = Changed::Instrs;
      }
    }
    return changed;
  }

  Body& body_;
  const BlockOrder& order_;
  SideTable<ValueId, ValueId> equal_;
  SideTable<BlockId, bool> is_reached_;
};

}  // namespace

Changed propagate_constants(PassContext& context) { return Propagation(context).run(); }

}  // namespace nx
