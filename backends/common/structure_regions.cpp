// backends/common/structure_regions.cpp: puts each block in the smallest region that holds all its forward
// predecessors, and then moves it out of the loops that it has left, or up to the block that names it as its merge.
// Needs: reducible control flow. Cost: n log n.
#include "backends/common/structure_regions.h"

namespace nx {
namespace {

// Such a block gains nothing from standing after its loop, and there it would cost a Block.
bool is_brief_exit(const Body& body, BlockId id) {
  const Op last = body[body.terminator(id)].op;
  return last == Op::Trap || (body[id].first == body[id].last && body.successors(id).size() <= 1);
}

}  // namespace

Regions::Regions(const Body& body, const BlockOrder& order, Arena& arena)
    : body_(body),
      order_(order),
      loops_(body, order, arena),
      regions_(arena, order.size() + loops_.ids().size()),
      outer_(arena, body.block_ids().size()),
      named_by_(arena, body.block_ids().size()) {
  for (const BlockId block : order.blocks()) {
    place(block);
    const BlockId merge = body[block].merge;
    if (merge && !named_by_[merge]) named_by_[merge] = block;
  }
  for (u32 index = regions_.size(); index-- > 1;) regions_[regions_[index].parent.index].size += regions_[index].size;
}

void Regions::place(BlockId block) {
  RegionId around;
  u32 entries = 0;
  for (const BlockId predecessor : body_.predecessors(block)) {
    if (!order_.is_reachable(predecessor) || order_.is_back_edge(predecessor, block)) continue;
    around = ++entries == 1 ? inner(predecessor) : common(around, inner(predecessor));
  }
  RegionId parent = around;
  const RegionId naming = region_naming(block, around);
  if (naming) parent = naming;
  if (entries > 1 || (entries == 1 && !is_brief_exit(body_, block))) parent = outside_left_loops(parent, block);

  const bool is_header = loops_.is_header(block);
  outer_[block] = add({.block = block,
                       .wraps_loop = is_header,
                       .is_follower = entries > 1 || naming || parent != around,
                       .parent = parent,
                       .loop = parent ? (*this)[parent].loop : LoopId{}});
  if (is_header) add({.block = block, .parent = outer_[block], .loop = loops_.loop_of(block)});
}

RegionId Regions::add(Region region) {
  const RegionId id(regions_.size());
  region.skip = id;
  if (region.parent) {
    Region& parent = regions_[region.parent.index];
    const Region& skipped = (*this)[parent.skip];
    const bool has_equal_steps = parent.depth - skipped.depth == skipped.depth - (*this)[skipped.skip].depth;
    region.skip = has_equal_steps ? skipped.skip : region.parent;
    region.depth = parent.depth + 1;
    if (region.is_follower) region.previous_follower = std::exchange(parent.last_follower, id);
  }
  regions_.push_back(region);
  return id;
}

RegionId Regions::common(RegionId a, RegionId b) const {
  const Regions& at = *this;
  if (at[a].depth < at[b].depth) std::swap(a, b);
  while (at[a].depth > at[b].depth) a = at[at[a].skip].depth >= at[b].depth ? at[a].skip : at[a].parent;
  while (a != b) {
    const bool skips = at[a].skip != at[b].skip;
    a = skips ? at[a].skip : at[a].parent;
    b = skips ? at[b].skip : at[b].parent;
  }
  return a;
}

// A loop that names its merge keeps every other block.
RegionId Regions::outside_left_loops(RegionId region, BlockId block) const {
  for (LoopId loop = (*this)[region].loop; loop && !loops_.contains(loop, block); loop = (*this)[region].loop) {
    const BlockId merge = body_[loops_[loop].header].merge;
    if (merge && !loops_.contains(loop, merge)) break;
    region = outer(loops_[loop].header);
  }
  return region;
}

// The region that a named merge has to follow. None where the name is idle: some path gets there another way.
RegionId Regions::region_naming(BlockId merge, RegionId around) const {
  const BlockId namer = named_by_[merge];
  if (!namer) return {};
  const LoopId loop = loops_.is_header(merge) ? loops_[loops_.loop_of(merge)].parent : loops_.loop_of(merge);
  if (loop && !loops_.contains(loop, namer)) return {};
  const bool stays_in_loop = loops_.is_header(namer) && loops_.contains(loops_.loop_of(namer), merge);
  const RegionId region = stays_in_loop ? inner(namer) : outer(namer);
  return common(region, around) == region ? region : RegionId{};
}

}  // namespace nx
