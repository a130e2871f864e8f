// opt/loops/unroll_nests.cpp: writes out nests of loops with known turns in a function that keeps its structure, which
// the other loop passes leave alone. A GPU has hundreds of registers for each thread and slow private memory, so it
// allows much more where that lets a local array become registers.
// Needs: nothing. Keeps valid: nothing. Cost: linear for each level of a nest, and what it adds is bounded.
#include "ir/op_info.h"
#include "opt/analysis/constant_turns.h"
#include "opt/analysis/size.h"
#include "opt/edit/duplicator.h"
#include "opt/edit/edges.h"
#include "opt/memory/slot_layout.h"
#include "opt/passes.h"

namespace nx {
namespace {

constexpr u32 kDeepestNest = 4;
constexpr u32 kMostTurnsInNest = 64;
constexpr u32 kPlainNestSize = 1024;
constexpr u32 kNestSizeWithSlots = 4096;
constexpr u32 kMostAddedByNests = 16384;

struct WrittenOut {
  LoopId loop;
  ConstantTurns count;
};

bool is_in_promotable_slot(const Body& body, ValueId pointer) {
  const Instr* instr = body.definition(pointer);
  while (instr != nullptr && instr->op == Op::Gep) instr = body.definition(instr->inline_operands[0]);
  return instr != nullptr && instr->op == Op::Alloca && instr->imm <= SlotLayout::kLargestSlot;
}

// 0 if the loop must stay: which lanes meet at a convergent operation, or at a merge point, depends on it.
u32 allowed_size(PassContext& context, LoopId id) {
  const Body& body = context.body;
  const LoopForest& loops = context.loops();
  u32 allowed = kPlainNestSize;
  for (const BlockId block : loops.blocks(id)) {
    if (block != loops[id].header && body[block].merge && !loops.contains(id, body[block].merge)) return 0;
    for (const InstrId instr : body.instrs_in(block)) {
      if (has_effect(body[instr].op, effects::kConvergent)) return 0;
      if (body[instr].op == Op::Gep && body[instr].operand_count == 2 &&
          loops.contains(id, body.defining_block(body.operand(instr, 1))) &&
          is_in_promotable_slot(body, body.operand(instr, 0)))
        allowed = kNestSizeWithSlots;
    }
  }
  return allowed;
}

ArenaVector<WrittenOut> choose_innermost_loops(PassContext& context, u32& budget) {
  ArenaVector<WrittenOut> chosen(context.scratch);
  for (const LoopId id : context.loops().ids()) {
    if (!context.loops()[id].is_innermost) continue;
    const u32 size = std::max(code_size(context.body, context.loops().blocks(id)), 1U);
    const u32 most_turns = std::min(std::min(allowed_size(context, id), budget) / size, kMostTurnsInNest);
    if (most_turns == 0) continue;
    if (const std::optional<ConstantTurns> count = find_constant_turns(context, id, most_turns)) {
      chosen.push_back({id, *count});
      budget -= count->turns * size;
    }
  }
  return chosen;
}

// The copies go in front, and the loop itself only leaves.
void write_out(PassContext& context, Duplicator& duplicator, const WrittenOut& plan) {
  Body& body = context.body;
  const Loop& loop = context.loops()[plan.loop];
  const auto [exit, outside, turns] = plan.count;
  const BlockId inside = body.successors(exit)[body.successors(exit)[0] == outside ? 1 : 0];
  body[loop.header].merge = body[exit].merge = {};
  BlockId previous = loop.entering;
  for (u32 turn = 0; turn < turns; ++turn) {
    body.redirect_edge(previous, 0, duplicator.duplicate(context.loops().blocks(plan.loop)));
    replace_with_jump(body, duplicator[exit], duplicator[inside]);
    previous = duplicator[loop.latch];
  }
  body.redirect_edge(previous, 0, loop.header);
  replace_with_jump(body, exit, outside);
  context.remark(body[body.terminator(loop.latch)].location, "loop unrolled: it turns a known, small number of times");
}

bool write_out_innermost_loops(PassContext& context, u32& budget) {
  const ArenaVector<WrittenOut> plans = choose_innermost_loops(context, budget);
  if (plans.empty()) return false;
  Duplicator duplicator(context);
  for (const WrittenOut& plan : plans) write_out(context, duplicator, plan);
  if (duplicator.finish() == Changed::Nothing) {
    context.forget_analyses();
    erase_unreachable_blocks(context);
  }
  return true;
}

}  // namespace

Changed unroll_nests(PassContext& context) {
  if (!context.keeps_structure) return Changed::Nothing;
  u32 budget = kMostAddedByNests;
  u32 depth = 0;
  for (; depth < kDeepestNest && write_out_innermost_loops(context, budget); ++depth) {
    // What the counters decide is folded and promoted, so that the loop around is judged by its true size.
    for (const auto clean_up : {clean_blocks, simplify, use_ranges, erase_dead_code, promote_slots, erase_dead_code}) {
      context.body.resolve_all();
      context.forget_analyses();
      clean_up(context);
    }
    context.body.resolve_all();
    context.forget_analyses();
  }
  return depth > 0 ? Changed::Blocks : Changed::Nothing;
}

}  // namespace nx
