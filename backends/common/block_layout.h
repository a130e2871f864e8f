// backends/common/block_layout.h: the order of a function's blocks in the code.
#pragma once

#include "ir/body.h"
#include "support/arena.h"

namespace nx {

struct BlockPlace {
  BlockId loop;  // the header of the innermost loop around it
  u8 loop_depth = 0;
  bool is_cold = false;
  bool is_reachable = false;
};

struct BlockLayout {
  // The entry first, each loop in one piece, cold blocks last, and every block after those that dominate it.
  std::span<const BlockId> order;
  SideTable<BlockId, BlockPlace> places;
};

BlockLayout lay_out_blocks(const Body& body, Arena& arena);

}  // namespace nx
