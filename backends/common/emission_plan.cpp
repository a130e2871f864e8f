// backends/common/emission_plan.cpp: shrink-wrapping. A block has a frame if it needs one or follows a block that has.
// Cost: linear.
#include "backends/common/emission_plan.h"

namespace nx {
namespace {

constexpr u32 kMostPrologues = 3;

bool touches_frame(const MachineFunction& function, const Allocation& allocation, MachineBlockId block) {
  const std::span<const Step> steps = allocation.steps_of(block);
  return allocation.blocks[block].needs_frame || std::any_of(steps.begin(), steps.end(), [&](Step step) {
           return !step.is_edit() && (Allocation::instr(function, step).mode & kTouchesFrame) != 0;
         });
}

// Returns the number of prologues.
u32 wrap_frame(const MachineFunction& function, const Allocation& allocation, EmissionPlan& plan, Arena& arena) {
  SideTable<MachineBlockId, bool> follows_frame(arena, allocation.blocks.size(), false);
  ArenaVector<MachineBlockId> pending(arena);
  const auto give_frame = [&](MachineBlockId block) {
    if (!std::exchange(plan.blocks[block].has_frame, true)) pending.push_back(block);
  };
  for (const MachineBlockId block : plan.order) {
    if (touches_frame(function, allocation, block)) give_frame(block);
  }
  while (!pending.empty()) {
    for (const MachineBlockId successor : allocation.successors_of(pending.pop_back())) {
      follows_frame[successor] = true;
      give_frame(successor);
    }
  }
  u32 prologues = 0;
  for (const MachineBlockId block : plan.order) {
    if (plan.blocks[block].has_frame) continue;
    for (const MachineBlockId successor : allocation.successors_of(block)) {
      BlockPlan& next = plan.blocks[successor];
      if (!next.has_frame || std::exchange(next.builds_frame, true)) continue;
      // Code that falls into such a block would have to jump over its prologue.
      const bool is_join = follows_frame[successor] && !next.starts_loop;
      prologues += is_join && !allocation.blocks[successor].cold ? kMostPrologues + 1 : 1;
    }
  }
  return prologues;
}

void find_loop_starts(const Allocation& allocation, EmissionPlan& plan, Arena& arena) {
  SideTable<MachineBlockId, bool> is_passed(arena, allocation.blocks.size(), false);
  for (const MachineBlockId block : plan.order) {
    is_passed[block] = true;
    if (allocation.blocks[block].cold) break;
    for (const MachineBlockId successor : allocation.successors_of(block)) {
      plan.blocks[successor].starts_loop |= is_passed[successor];
    }
  }
}

}  // namespace

EmissionPlan plan_emission(const MachineFunction& function, const Allocation& allocation, bool wraps, Arena& arena) {
  EmissionPlan plan{allocation.layout, {arena, allocation.blocks.size()}};
  find_loop_starts(allocation, plan, arena);
  if (!wraps || wrap_frame(function, allocation, plan, arena) > kMostPrologues) {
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
