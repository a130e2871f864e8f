// opt/join_edges.cpp: takes the empty blocks off the edges again. It runs last, since the other passes need them.
// Needs: nothing. Keeps valid: nothing. Cost: linear.
#include "opt/edit/edges.h"
#include "opt/passes.h"

namespace nx {

Changed join_edges(PassContext& context) {
  Body& body = context.body;
  Changed changed = Changed::Nothing;
  for (const BlockId block : body.block_ids()) {
    if (body[block].is_erased || ends_in(body, block, Op::Br)) continue;
    for (u32 i = 0; i < body[block].successors.size; ++i) {
      const BlockId middle = body.successors(block)[i];
      if (!is_only_jump(body, middle) || body[body.terminator(middle)].operand_count > 0) continue;
      if (body.predecessors(middle).size() > 1) continue;
      body.redirect_edge(block, i, body.successors(middle)[0]);
      body.erase_block(middle);
      changed = Changed::Blocks;
    }
  }
  return changed;
}

}  // namespace nx
