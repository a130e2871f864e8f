// opt/sink.cpp: moves a pure instruction down to the deepest block that still dominates all its uses, outside any loop
// that it was not in. With hoisting, this is global code motion.
// Needs: nothing. Keeps valid: the analyses. Cost: near linear. After Click, "Global Code Motion, Global Value
// Numbering".
#include "ir/comparisons.h"
#include "ir/op_info.h"
#include "opt/passes.h"

namespace nx {
namespace {

class Sinking {
 public:
  explicit Sinking(PassContext& context)
      : body_(context.body),
        builder_(context.module, body_),
        order_(context.order()),
        dominators_(context.dominators()),
        loops_(context.loops()),
        users_(context.scratch, body_.value_ids().size()),
        first_users_(context.scratch, body_.value_ids().size()) {}

  // Backwards, so that an instruction's users are in their final places.
  Changed run() {
    Changed changed = Changed::Nothing;
    for (size_t i = order_.size(); i-- > 0;) {
      for (InstrId id = body_[order_.blocks()[i]].last; id;) {
        if (repeat_comparison(id)) changed = Changed::Instrs;
        const InstrId previous = body_[id].previous;
        if (const BlockId target = better_block(body_[id])) {
          body_.move(id, target, body_[target].first);
          changed = Changed::Instrs;
        } else if (const InstrId user = later_place_of_step(body_[id])) {
          body_.move(id, body_[id].block, user);
          changed = Changed::Instrs;
        }
        note_uses(id);
        id = previous;
      }
    }
    return changed;
  }

 private:
  // Comparing with a constant again is as cheap as testing a saved answer, and saves making one.
  bool repeat_comparison(InstrId id) {
    if (body_[id].op != Op::BrCond && body_[id].op != Op::Select) return false;
    const Instr* test = body_.definition(body_.operand(id, 0));
    if (test == nullptr || test->block == body_[id].block || !is_integer_comparison(test->op)) return false;
    const std::array operands{test->inline_operands[0], test->inline_operands[1]};
    if (!body_.is_constant(operands[1])) return false;
    builder_.move_before(id);
    body_.set_operand(id, 0, builder_.emit({test->op, kBool, operands}));
    return true;
  }

  // A counter that steps after its last use needs one register and no copy.
  InstrId later_place_of_step(const Instr& instr) const {
    if (instr.op != Op::Add || !body_.is_constant(instr.inline_operands[1])) return {};
    const Value& counter = body_[instr.inline_operands[0]];
    if (counter.kind != ValueKind::Param || !loops_.is_header(counter.block)) return {};
    const InstrId user = first_users_[instr.result];
    return user && user != instr.next && body_[user].block == instr.block ? user : InstrId();
  }

  void note_uses(InstrId id) {
    const Instr& instr = body_[id];
    for (const ValueId operand : body_.operands(instr)) {
      if (!body_[operand].instr || !users_.covers(operand)) continue;
      if (instr.block == body_.defining_block(operand)) first_users_[operand] = id;
      BlockId& common = users_[operand];
      if (common != instr.block && common != body_.defining_block(operand))
        common = common ? dominators_.common(common, instr.block) : instr.block;
    }
  }

  BlockId better_block(const Instr& instr) const {
    if (instr.result_count != 1 || !is_pure(instr.op) || !users_.covers(instr.result)) return {};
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
  Builder builder_;
  const BlockOrder& order_;
  const Dominators& dominators_;
  const LoopForest& loops_;
  SideTable<ValueId, BlockId> users_;        // dominates the uses seen so far
  SideTable<ValueId, InstrId> first_users_;  // in the value's own block
};

}  // namespace

Changed sink_instrs(PassContext& context) {
  return context.order().size() == 1 ? Changed::Nothing : Sinking(context).run();
}

}  // namespace nx
