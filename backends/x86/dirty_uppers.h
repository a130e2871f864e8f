// backends/x86/dirty_uppers.h: where the upper half of a ymm register may be in use, so that `vzeroupper` is needed.
#pragma once

#include "regalloc/allocation.h"
#include "support/arena.h"

namespace nx::x86 {

// At the start of each block.
SideTable<MachineBlockId, bool> find_dirty_uppers(const MachineFunction& function, const Allocation& allocation,
                                                  Arena& arena);

inline bool is_ymm(const ValueLoc& location) { return location.is_register() && location.type.size == 32; }

}  // namespace nx::x86
