// backends/common/emission_plan.h: the order of the allocated blocks, which of them have a frame, and which start
// loops.
#pragma once

#include "regalloc/allocation.h"
#include "support/arena.h"

namespace nx {

// In `MachineInstr::mode`: a call, or an instruction that names a frame object. The other bits are the target's.
inline constexpr u8 kTouchesFrame = 1;

struct BlockPlan {
  bool has_frame = false;
  // A prologue stands before it. Predecessors without a frame enter there, and the others after it.
  bool builds_frame = false;
  u32 loop_steps = 0;  // of the innermost loop that starts here, if one does
};

struct EmissionPlan {
  std::span<const MachineBlockId> order;
  SideTable<MachineBlockId, BlockPlan> blocks;
};

// With `wraps`, the prologue runs only on the paths that need it, so it must leave every live register alone. That may
// add copies of blocks to the allocation.
EmissionPlan plan_emission(const MachineFunction& function, Allocation& allocation, bool wraps, Arena& arena);

}  // namespace nx
