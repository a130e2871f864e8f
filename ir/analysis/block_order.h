// ir/analysis/block_order.h: the reachable blocks in reverse postorder.
#pragma once

#include "ir/body.h"
#include "support/arena.h"

namespace nx {

// Every block comes after its predecessors, back edges aside, and a branch's first successor before its second.
class BlockOrder {
 public:
  BlockOrder(const Body& body, Arena& arena);

  std::span<const BlockId> blocks() const { return blocks_; }
  u32 size() const { return static_cast<u32>(blocks_.size()); }
  bool is_reachable(BlockId id) const { return positions_[id] != kUnreached; }
  u32 position(BlockId id) const { return positions_[id]; }
  // For an edge between reachable blocks.
  bool is_back_edge(BlockId from, BlockId to) const { return positions_[to] <= positions_[from]; }
  bool has_cycle() const { return has_cycle_; }

 private:
  static constexpr u32 kUnreached = ~u32{0};

  std::span<BlockId> blocks_;
  SideTable<BlockId, u32> positions_;
  bool has_cycle_ = false;
};

}  // namespace nx
