// opt/sink.cpp: moves a pure instruction down to the deepest block that still dominates all its uses, outside any loop
// that it was not in. With hoisting, this is global code motion.
// Needs: nothing. Keeps valid: the analyses. Cost: near linear. After Click, "Global Code Motion, Global Value
// Numbering".
#include "ir/op_info.h"
#include "opt/passes.h"

namespace nx {
namespace {

class Sinking {
 public:
  explicit Sinking(PassContext& context)
      : body_(context.body),
        order_(context.order()),
        dominators_(context.dominators()),
        loops_(context.loops()),
        users_(context.scratch, body_.value_ids().size()) {}

  // Backwards, so that an instruction's users are in their final places.
  Changed run() {
    Changed changed = Changed::Nothing;
    for (size_t i = order_.size(); i-- > 0;) {
      for (InstrId id = body_[order_.blocks()[i]].last; id;) {
        const InstrId previous = body_[id].previous;
        if (const BlockId target = better_block(body_[id])) {
          body_.move(id, target, body_[target].first);
          changed = Changed::Instrs;
        }
        note_uses(body_[id]);
        id = previous;
      }
    }
    return changed;
  }

 private:
  void note_uses(const Instr& instr) {
    for (const ValueId operand : body_.operands(instr)) {
      if (!body_[operand].instr) continue;
      BlockId& common = users_[operand];
      if (common != instr.block && common != body_.defining_block(operand))
        common = common ? dominators_.common(common, instr.block) : instr.block;
    }
  }

  BlockId better_block(const Instr& instr) const {
    if (instr.result_count != 1 || !is_pure(instr.op)) return {};
    BlockId target = users_[instr.result];
    if (!target || target == instr.block) return {};
    while (loops_.loop_of(target) && !loops_.contains(loops_.loop_of(target), instr.block)) {
      target = dominators_.parent(loops_[loops_.loop_of(target)].header);
    }
    // A loop's latch stays empty, so that its test can jump straight to the header.
    if (const LoopId loop = loops_.loop_of(target);
        loop && loops_[loop].latch == target && body_.predecessors(target).size() == 1) {
      target = dominators_.parent(target);
    }
    return target != instr.block && dominators_.dominates(instr.block, target) && is_run_less(instr.block, target)
               ? target
               : BlockId{};
  }

  // Moving past a join saves nothing, and would keep the operands alive for longer.
  bool is_run_less(BlockId from, BlockId to) const {
    return loops_.depth(to) < loops_.depth(from) || body_.predecessors(to).size() == 1;
  }

  Body& body_;
  const BlockOrder& order_;
  const Dominators& dominators_;
  const LoopForest& loops_;
  SideTable<ValueId, BlockId> users_;  // dominates the uses seen so far
};

}  // namespace

Changed sink_instrs(PassContext& context) {
  return context.order().size() == 1 ? Changed::Nothing : Sinking(context).run();
}

}  // namespace nx
