// backends/x86/block_states.h: what holds at the start of each allocated block.
#pragma once

#include "backends/x86/machine_code.h"
#include "regalloc/allocation.h"
#include "support/arena.h"

namespace nx::x86 {

struct BlockState {
  bool has_frame = false;
  bool builds_frame = false;  // for the predecessors that have none
  bool has_framed_predecessor = false;
  bool has_dirty_uppers = false;  // the upper half of some ymm register may be in use
  bool starts_loop = false;
};

using BlockStates = SideTable<MachineBlockId, BlockState>;

// With `wraps`, the prologue runs only on the paths that need it.
BlockStates find_block_states(const MachineCode& machine, const Allocation& allocation, bool wraps, Arena& arena);

inline bool is_ymm(const ValueLoc& location) { return location.is_register() && location.type.size == 32; }

}  // namespace nx::x86
