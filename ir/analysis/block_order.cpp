// ir/analysis/block_order.cpp: a depth-first search on an explicit stack. Cost: linear.
#include "ir/analysis/block_order.h"

namespace nx {

BlockOrder::BlockOrder(const Body& body, Arena& arena) : positions_(arena, body.block_ids().size(), kUnreached) {
  constexpr u32 kOnStack = kUnreached - 1;
  struct Visit {
    BlockId block;
    u32 successors_left;
  };
  const u32 count = body.block_ids().size();
  const std::span<Visit> stack = arena.uninitialized<Visit>(count);
  const std::span<BlockId> finished = arena.uninitialized<BlockId>(count);
  u32 depth = 0;
  u32 first = count;
  const auto enter = [&](BlockId block) {
    positions_[block] = kOnStack;
    stack[depth++] = {block, body[block].successors.size};
  };

  enter(kEntryBlock);
  while (depth > 0) {
    Visit& top = stack[depth - 1];
    if (top.successors_left == 0) {
      finished[--first] = top.block;
      positions_[top.block] = 0;
      --depth;
      continue;
    }
    const BlockId next = body.successors(top.block)[--top.successors_left];
    has_cycle_ |= positions_[next] == kOnStack;
    if (positions_[next] == kUnreached) enter(next);
  }
  blocks_ = finished.subspan(first);
  for (u32 i = 0; i < blocks_.size(); ++i) positions_[blocks_[i]] = i;
}

}  // namespace nx
