// backends/common/refine_layout.h: spares hot paths their jumps, once the registers are known.
#pragma once

#include "regalloc/allocation.h"
#include "support/arena.h"

namespace nx {

// Reorders the blocks, and adds copies of small ones. A copy shares the steps of its original.
void refine_layout(const MachineFunction& function, Allocation& allocation, Arena& arena);

// Whether copying the block costs little more than jumping to it.
bool is_small_block(const Allocation& allocation, MachineBlockId block);
// The copy is in no layout yet.
MachineBlockId copy_block(Allocation& allocation, MachineBlockId block);
void drop_unreachable_blocks(Allocation& allocation, Arena& arena);

}  // namespace nx
