// opt/loops/rotate.cpp: moves a loop's test from its top to its bottom, leaving a copy that guards the entry. An
// iteration then takes one branch, and what starts the body is sure to run, so it can be hoisted.
// Needs: split edges. Keeps valid: nothing. Cost: near linear.
#include "opt/analysis/size.h"
#include "opt/edit/duplicator.h"
#include "opt/edit/edges.h"
#include "opt/passes.h"

namespace nx {
namespace {

bool is_exiting(const Body& body, const LoopForest& loops, LoopId id, BlockId block) {
  return ends_in(body, block, Op::BrCond) &&
         loops.contains(id, body.successors(block)[0]) != loops.contains(id, body.successors(block)[1]);
}

bool should_rotate(const Body& body, const LoopForest& loops, LoopId id) {
  constexpr u32 kLargestHeader = 24;
  const Loop& loop = loops[id];
  if (!loop.entering || !loop.latch || body[loop.header].is_cold || !is_exiting(body, loops, id, loop.header))
    return false;
  // A loop that is nothing but tests and a last jump already ends in one.
  if (is_only_jump(body, loop.latch) && body.predecessors(loop.latch).size() == 1 &&
      body.predecessors(loop.latch)[0] == loop.header)
    return false;
  return code_size(body, {&loop.header, 1}, kLargestHeader) <= kLargestHeader;
}

}  // namespace

Changed rotate_loops(PassContext& context) {
  const LoopForest& loops = context.loops();
  Duplicator duplicator(context);
  for (const LoopId id : loops.ids()) {
    if (!should_rotate(context.body, loops, id)) continue;
    context.body.redirect_edge(loops[id].entering, 0, duplicator.duplicate({&loops[id].header, 1}));
  }
  return duplicator.finish();
}

}  // namespace nx
