// backends/gpu/lower/track_lanes.cpp: works out which lanes are active together by votes, for a language whose lanes
// need not meet again after a branch or a loop. There, the hardware's own mask may show fewer than Nx promises.
//
// Each region of the structured form that asks for its mask has one, as have the regions around it. All lanes of a
// region vote once for each such child, in order, on whether they enter it. A lane that skips a child, or leaves early,
// votes on the edge that it takes: votes pair up by their mask, wherever they stand, and an ended thread counts as no.
// Needs: no calls. Leaves: the masks in stack slots. Cost: for each edge, the regions that it leaves.
#include "backends/common/structure_regions.h"
#include "backends/gpu/lower/lowering.h"
#include "ir/builder.h"
#include "opt/edit/edges.h"

namespace nx::gpu {
namespace {

class LaneTracker {
 public:
  LaneTracker(const Module& module, Body& body)
      : body_(body),
        builder_(module, body),
        order_(body, arena_),
        regions_(body, order_, arena_),
        tracked_(regions_[regions_.outer(kEntryBlock)].size) {}

  void run(std::span<const InstrId> questions) {
    for (const InstrId id : questions) track(regions_.inner(body_[id].block));
    list_children();
    for (const BlockId block : order_.blocks()) {
      for (u32 i = 0; i < body_.successors(block).size(); ++i) vote_on_edge(block, body_.successors(block)[i]);
    }
    for (const InstrId id : questions) {
      builder_.move_before(id);
      const ValueId mask = mask_of(regions_.inner(body_[id].block));
      body_.replace(body_[id].result, mask);
      body_.erase(id);
    }
    InstrId first = body_[kEntryBlock].first;
    while (body_[first].op == Op::Alloca) first = body_[first].next;
    builder_.move_before(first);
    builder_.store(tracked_[0].slot, builder_.emit(Op::GpuLaneMask, kI64, {}));
    body_.resolve_all();
  }

 private:
  struct Tracked {
    ValueId slot;  // none if the region needs no mask
    // Those with a mask, in order. The inside of a loop ends with itself, for the next iteration.
    std::vector<RegionId> children;
  };

  bool is_tracked(RegionId id) const { return static_cast<bool>(tracked_[id.index].slot); }
  bool is_inside_of_loop(RegionId id) const {
    return regions_[id].parent && regions_[regions_[id].parent].block == regions_[id].block;
  }
  ValueId mask_of(RegionId id) { return builder_.load(kI64, tracked_[id.index].slot); }

  void track(RegionId id) {
    for (; id && !is_tracked(id); id = regions_[id].parent) tracked_[id.index].slot = builder_.stack_slot(8, 8);
  }

  // Regions are numbered in reverse postorder, so every edge between two children goes to a later one.
  void list_children() {
    for (u32 index = 1; index < tracked_.size(); ++index) {
      const RegionId id(index);
      if (is_tracked(id) && !is_inside_of_loop(id)) tracked_[regions_[id].parent.index].children.push_back(id);
    }
    for (u32 index = 1; index < tracked_.size(); ++index) {
      const RegionId id(index);
      if (is_tracked(id) && is_inside_of_loop(id)) tracked_[index].children.push_back(id);
    }
  }

  void vote_on_edge(BlockId from, BlockId to) {
    const bool goes_back = order_.is_back_edge(from, to);
    const RegionId entered = goes_back ? regions_.inner(to) : regions_.outer(to);
    const RegionId around = goes_back ? entered : regions_[entered].parent;
    if (!is_tracked(around)) return;
    builder_.move_before(ends_in(body_, from, Op::Br) ? body_.terminator(from) : body_[to].first);
    RegionId left = regions_.inner(from);
    for (RegionId region = left; region != around; region = regions_[region].parent) {
      vote_in(region, left, {});
      left = region;
    }
    vote_in(around, left, entered);
    if (!goes_back && regions_[entered].wraps_loop && is_tracked(regions_.inner(to)))
      builder_.store(tracked_[regions_.inner(to).index].slot, mask_of(entered));
  }

  // For the children after `left`, which may be the parent itself, up to `entered`, if there is one.
  void vote_in(RegionId parent, RegionId left, RegionId entered) {
    const auto place = [&](RegionId child) { return child == parent ? ~u32{0} : child.index; };
    for (const RegionId child : tracked_[parent.index].children) {
      if (place(child) <= left.index || (entered && place(child) > place(entered))) continue;
      const ValueId enters = builder_.constant(kBool, child == entered ? 1 : 0);
      const ValueId votes = builder_.emit(Op::GpuBallot, kI64, {mask_of(parent), enters});
      if (child == entered) builder_.store(tracked_[child.index].slot, votes);
    }
  }

  Body& body_;
  Builder builder_;
  Arena arena_;
  BlockOrder order_;
  Regions regions_;
  std::vector<Tracked> tracked_;
};

}  // namespace

bool track_lanes(const Lowering& context, Body& body) {
  std::vector<InstrId> questions;
  for (const InstrId id : body.instr_ids()) {
    if (body[id].block && body[id].op == Op::GpuLaneMask) questions.push_back(id);
  }
  if (questions.empty()) return false;
  split_critical_edges(body);
  LaneTracker(context.module, body).run(questions);
  return true;
}

}  // namespace nx::gpu
