// opt/loops/unroll.cpp: writes out every iteration of an innermost loop that is short and turns a known number of
// times. It allows more where the counter indexes a stack slot or constant data, since those accesses then fold.
// `repeat` makes a few iterations into one where variables pass values along, so that the moves become renaming.
// Needs: rotated loops. Keeps valid: nothing. Cost: linear in what it copies, which is bounded for each loop.
#include "ir/op_info.h"
#include "opt/analysis/induction.h"
#include "opt/analysis/size.h"
#include "opt/edit/duplicator.h"
#include "opt/edit/edges.h"
#include "opt/passes.h"

namespace nx {
namespace {

constexpr u32 kMostIterations = 16;
constexpr u32 kUnrolledSize = 48;
constexpr u32 kUnrolledSizeWithSlots = 160;
constexpr u32 kLargestFoldingSlot = 512;

struct Unrolling {
  LoopId loop;
  CountedExit exit;
  u32 copies = 0;
  bool is_complete = true;
};

bool indexes_small_slot(const Body& body, const Induction& induction) {
  for (const BlockId block : induction.blocks()) {
    for (const InstrId id : body.instrs_in(block)) {
      if (body[id].op != Op::Gep || body[id].operand_count != 2 || !induction.evolves(body.operand(id, 1))) continue;
      const Instr* base = body.definition(body.operand(id, 0));
      if (base != nullptr && base->op == Op::Alloca && base->imm <= kLargestFoldingSlot) return true;
    }
  }
  return false;
}

// How many iterations to make into one: a power of two that divides their number.
u32 renaming_factor(const Body& body, const Induction& induction, u64 iterations) {
  constexpr u32 kFewestMoves = 3;
  constexpr u32 kLargestRepeatedSize = 320;
  u32 moves = 0;
  for (const ValueId argument : body.operands(body.terminator(induction.loop().latch))) {
    moves += body[argument].block == induction.loop().header ? 1 : 0;
  }
  if (moves < kFewestMoves) return 1;
  const u32 size = code_size(body, induction.blocks(), kLargestRepeatedSize);
  u32 factor = 1;
  while (factor < moves && iterations % (u64{2} * factor) == 0 && 2 * factor * size <= kLargestRepeatedSize)
    factor *= 2;
  return factor;
}

bool is_worth_writing_out(const Body& body, const Induction& induction, u64 turns) {
  if (turns >= kMostIterations) return false;
  // The step, the test and the branch fold away.
  const u64 added = turns * (std::max(code_size(body, induction.blocks(), kUnrolledSizeWithSlots), 3U) - 3);
  return added <= kUnrolledSize ||
         (added <= kUnrolledSizeWithSlots && turns < 8 && indexes_small_slot(body, induction));
}

std::optional<Unrolling> plan_unrolling(PassContext& context, LoopId id, bool is_complete) {
  const Body& body = context.body;
  const Loop& loop = context.loops()[id];
  if (!loop.is_innermost || !is_worth_optimizing(body, loop)) return std::nullopt;
  Induction induction(context, id);
  if (!is_complete && renaming_factor(body, induction, 0) == 1) return std::nullopt;
  const std::optional<CountedExit> exit = induction.counted_exit();
  if (!exit || !body.is_constant(exit->limit)) return std::nullopt;
  const std::optional<TurnCount> count = induction.turn_count(*exit);
  if (!count || body.integer_constant(count->condition) != 1 || !body.is_constant(count->turns)) return std::nullopt;
  const u64 turns = body[count->turns].bits;
  if (is_complete && !is_worth_writing_out(body, induction, turns)) return std::nullopt;
  const u32 copies = is_complete ? static_cast<u32>(turns) : renaming_factor(body, induction, turns + 1) - 1;
  return is_complete || copies > 0 ? std::optional(Unrolling{id, *exit, copies, is_complete}) : std::nullopt;
}

// The copies go in front, and the loop itself becomes the last of the iterations that they start.
void unroll(PassContext& context, Duplicator& duplicator, const Unrolling& plan) {
  Body& body = context.body;
  const Loop& loop = context.loops()[plan.loop];
  const std::span<const BlockId> targets = body.successors(plan.exit.block);
  const BlockId inside = targets[0] == plan.exit.outside ? targets[1] : targets[0];
  BlockId previous = loop.entering;
  for (u32 turn = 0; turn < plan.copies; ++turn) {
    body.redirect_edge(previous, 0, duplicator.duplicate(context.loops().blocks(plan.loop)));
    replace_with_jump(body, duplicator[plan.exit.block], duplicator[inside]);
    previous = duplicator[loop.latch];
  }
  body.redirect_edge(previous, 0, loop.header);
  if (!plan.is_complete) return body.redirect_edge(loop.latch, 0, body.successors(loop.entering)[0]);
  replace_with_jump(body, plan.exit.block, plan.exit.outside);
  context.remark(body[body.terminator(loop.latch)].location, "loop unrolled: it turns a known, small number of times");
}

Changed unroll_all(PassContext& context, bool is_complete) {
  ArenaVector<Unrolling> plans(context.scratch);
  for (const LoopId id : context.loops().ids()) {
    if (const std::optional<Unrolling> plan = plan_unrolling(context, id, is_complete)) plans.push_back(*plan);
  }
  if (plans.empty()) return Changed::Nothing;
  Duplicator duplicator(context);
  for (const Unrolling& plan : plans) unroll(context, duplicator, plan);
  if (duplicator.finish() == Changed::Nothing) {
    context.forget_analyses();
    erase_unreachable_blocks(context);
  }
  return Changed::Blocks;
}

}  // namespace

Changed unroll_loops(PassContext& context) { return unroll_all(context, true); }
Changed repeat_loops(PassContext& context) { return unroll_all(context, false); }

}  // namespace nx
