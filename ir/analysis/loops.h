// ir/analysis/loops.h: the natural loops of a reducible body, and how they nest.
#pragma once

#include "ir/analysis/block_order.h"

namespace nx {

using LoopId = Id<struct LoopTag>;

struct Loop {
  BlockId header;
  BlockId entering;  // the header's predecessor outside the loop, if only one edge enters
  BlockId latch;     // the source of the back edge, if there is only one
  LoopId parent;
  u32 depth = 1;
  Range blocks;  // in LoopForest::nested_order
  bool is_innermost = true;
};

class LoopForest {
 public:
  LoopForest(const Body& body, const BlockOrder& order, Arena& arena);

  // A loop's id is below that of the loop around it, so this visits inner loops first.
  IdRange<LoopId> ids() const { return {0, static_cast<u32>(loops_.size())}; }
  bool empty() const { return loops_.empty(); }
  const Loop& operator[](LoopId id) const { return loops_[id.index]; }

  // The innermost loop around the block, or none.
  LoopId loop_of(BlockId id) const { return loop_of_[id]; }
  u32 depth(BlockId id) const { return loop_of_[id] ? (*this)[loop_of_[id]].depth : 0; }
  bool is_header(BlockId id) const { return loop_of_[id] && (*this)[loop_of_[id]].header == id; }
  // Inner loops count. Constant time. False for no block, and for one that is newer than the forest.
  bool contains(LoopId loop, BlockId block) const {
    return positions_.covers(block) && positions_[block] - (*this)[loop].blocks.offset < (*this)[loop].blocks.size;
  }

  // A reverse postorder in which each loop's blocks stand together, the header first.
  std::span<const BlockId> nested_order() const { return nested_order_; }
  std::span<const BlockId> blocks(LoopId id) const {
    return nested_order_.subspan((*this)[id].blocks.offset, (*this)[id].blocks.size);
  }

 private:
  void find_loops(const Body& body, const BlockOrder& order, Arena& arena);
  void nest(const BlockOrder& order, Arena& arena);

  std::span<Loop> loops_;
  SideTable<BlockId, LoopId> loop_of_;
  SideTable<BlockId, u32> positions_;
  std::span<const BlockId> nested_order_;
};

}  // namespace nx
