// backends/common/emission_plan.cpp: shrink-wrapping. A block has a frame if it needs one or follows a block that has.
// Where paths with and without a frame meet only to return, those without get a return of their own. Cost: linear.
#include "backends/common/emission_plan.h"

#include "backends/common/refine_layout.h"

namespace nx {
namespace {

constexpr u32 kMostPrologues = 4;

using BlockFlags = SideTable<MachineBlockId, bool>;

class FrameWrapper {
 public:
  FrameWrapper(const MachineFunction& function, Allocation& allocation, Arena& arena)
      : function_(function), allocation_(allocation), arena_(arena) {}

  // Which blocks have a frame.
  BlockFlags run() {
    spread_frames();
    if (!has_frame_[allocation_.layout[0]] && copy_returns()) spread_frames();
    // Before a jump, the prologue is out of the way of the target's other predecessors.
    for (const MachineBlockId block : allocation_.layout) {
      const std::span<const MachineBlockId> successors = allocation_.successors_of(block);
      if (successors.size() == 1 && has_frame_[successors[0]]) has_frame_[block] = true;
    }
    return has_frame_;
  }

 private:
  bool touches_frame(MachineBlockId block) const {
    const std::span<const Step> steps = allocation_.steps_of(block);
    return allocation_.blocks[block].needs_frame || std::any_of(steps.begin(), steps.end(), [&](Step step) {
             return !step.is_edit() && (Allocation::instr(function_, step).mode & kTouchesFrame) != 0;
           });
  }

  void spread_frames() {
    has_frame_ = {arena_, allocation_.blocks.size(), false};
    ArenaVector<MachineBlockId> pending(arena_);
    const auto give_frame = [&](MachineBlockId block) {
      if (!std::exchange(has_frame_[block], true)) pending.push_back(block);
    };
    for (const MachineBlockId block : allocation_.layout) {
      if (!has_frame_[block] && touches_frame(block)) give_frame(block);
      while (!pending.empty()) {
        for (const MachineBlockId successor : allocation_.successors_of(pending.pop_back())) give_frame(successor);
      }
    }
  }

  bool is_bare_return(MachineBlockId block) const {
    return allocation_.successors_of(block).empty() && is_small_block(allocation_, block) && !touches_frame(block);
  }

  // Each copy stands right after its original, which nothing falls out of.
  bool copy_returns() {
    SideTable<MachineBlockId, MachineBlockId> copies(arena_, allocation_.blocks.size());
    const u32 known = allocation_.blocks.size();
    for (const MachineBlockId block : allocation_.layout) {
      const Range edges = has_frame_[block] ? Range{} : allocation_.blocks[block].successors;
      for (u32 edge = edges.offset; edge < edges.offset + edges.size; ++edge) {
        const MachineBlockId target = allocation_.successors[edge];
        if (!has_frame_[target] || !is_bare_return(target)) continue;
        if (!copies[target]) copies[target] = copy_block(allocation_, target);
        allocation_.successors[edge] = copies[target];
      }
    }
    if (allocation_.blocks.size() == known) return false;
    const std::span<const MachineBlockId> before = arena_.copy<MachineBlockId>(allocation_.layout);
    allocation_.layout.clear();
    for (const MachineBlockId block : before) {
      allocation_.layout.push_back(block);
      if (copies[block]) allocation_.layout.push_back(copies[block]);
    }
    return true;
  }

  const MachineFunction& function_;
  Allocation& allocation_;
  Arena& arena_;
  BlockFlags has_frame_;
};

// Returns their number.
u32 place_prologues(const Allocation& allocation, const BlockFlags& has_frame, EmissionPlan& plan) {
  u32 count = 0;
  for (const MachineBlockId block : plan.order) {
    plan.blocks[block].has_frame = has_frame[block];
    if (has_frame[block]) continue;
    for (const MachineBlockId successor : allocation.successors_of(block)) {
      if (has_frame[successor] && !std::exchange(plan.blocks[successor].builds_frame, true)) ++count;
    }
  }
  return count;
}

// The blocks that stand out of line also jump backward, but they come after the last one that does not jump.
void find_loop_starts(const Allocation& allocation, EmissionPlan& plan, Arena& arena) {
  std::span<const MachineBlockId> in_line = plan.order;
  const auto is_out_of_line = [&](const AllocatedBlock& block) { return block.cold || block.successors.size == 1; };
  while (!in_line.empty() && is_out_of_line(allocation.blocks[in_line.back()]))
    in_line = in_line.first(in_line.size() - 1);
  SideTable<MachineBlockId, u32> steps_before(arena, allocation.blocks.size(), ~u32{0});
  u32 steps = 0;
  u32 latest_start = 0;
  for (const MachineBlockId block : in_line) {
    steps_before[block] = steps;
    steps += allocation.blocks[block].steps.size;
    for (const MachineBlockId start : allocation.successors_of(block)) {
      if (steps_before[start] >= steps || steps_before[start] < latest_start) continue;
      latest_start = steps_before[start];
      if (allocation.blocks[start].loop_depth > 0) plan.blocks[start].loop_steps = steps - latest_start;
    }
  }
}

}  // namespace

EmissionPlan plan_emission(const MachineFunction& function, Allocation& allocation, bool wraps, Arena& arena) {
  const BlockFlags has_frame = wraps ? FrameWrapper(function, allocation, arena).run() : BlockFlags();
  EmissionPlan plan{allocation.layout, {arena, allocation.blocks.size()}};
  find_loop_starts(allocation, plan, arena);
  if (!wraps || place_prologues(allocation, has_frame, plan) > kMostPrologues) {
    for (const MachineBlockId block : plan.order) {
      plan.blocks[block].has_frame = true;
      plan.blocks[block].builds_frame = false;
    }
  }
  BlockPlan& entry = plan.blocks[plan.order[0]];
  entry.builds_frame = entry.has_frame;
  return plan;
}

}  // namespace nx
