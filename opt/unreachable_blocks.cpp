// opt/unreachable_blocks.cpp: erases the blocks that no path from the entry reaches.
// Needs: nothing; other passes call it when they have cut edges. Keeps valid: the analyses. Cost: linear.
#include "opt/passes.h"

namespace nx {

Changed erase_unreachable_blocks(PassContext& context) {
  Body& body = context.body;
  const BlockOrder& order = context.order();
  Changed changed = Changed::Nothing;
  for (const BlockId block : body.block_ids()) {
    if (order.is_reachable(block)) {
      if (body[block].merge && !order.is_reachable(body[block].merge)) body[block].merge = {};
    } else if (!body[block].is_erased) {
      body.erase_block(block);
      changed = Changed::Instrs;
    }
  }
  return changed;
}

}  // namespace nx
