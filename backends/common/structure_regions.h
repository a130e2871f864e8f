// backends/common/structure_regions.h: where each block stands in the structured form. The structurizer's first step.
#pragma once

#include "ir/analysis/loops.h"

namespace nx {

using RegionId = Id<struct RegionTag>;

// A block with all that is written inside it or after it. Regions nest much as dominator subtrees do. A loop's header
// has two: one for the inside of the loop, and around it one for the loop and what follows it.
struct Region {
  BlockId block;
  bool wraps_loop = false;
  // A follower is written after the rest of its parent, and is reached by leaving that. Any other region stands at the
  // one edge that enters it.
  bool is_follower = false;
  RegionId last_follower;
  RegionId previous_follower;  // of the same parent
  u32 size = 1;                // in regions

  RegionId parent;
  RegionId skip;  // an ancestor, chosen so that any other is a logarithmic number of steps away
  u32 depth = 0;
  LoopId loop;  // the innermost that it is written in
};

class Regions {
 public:
  Regions(const Body& body, const BlockOrder& order, Arena& arena);

  const Region& operator[](RegionId id) const { return regions_[id.index]; }
  // The two differ only for a loop's header.
  RegionId outer(BlockId id) const { return outer_[id]; }
  RegionId inner(BlockId id) const { return RegionId(outer_[id].index + ((*this)[outer_[id]].wraps_loop ? 1 : 0)); }

 private:
  void place(BlockId block);
  RegionId add(Region region);
  RegionId common(RegionId a, RegionId b) const;
  RegionId outside_left_loops(RegionId region, BlockId block) const;
  RegionId region_naming(BlockId merge, RegionId around) const;

  const Body& body_;
  const BlockOrder& order_;
  LoopForest loops_;
  ArenaVector<Region> regions_;
  SideTable<BlockId, RegionId> outer_;
  SideTable<BlockId, BlockId> named_by_;  // the first block that names it as its merge
};

}  // namespace nx
