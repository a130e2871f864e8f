// regalloc/allocator.h: the register allocator's entry. docs/register-allocation.md describes its passes.
#pragma once

#include "regalloc/allocation.h"
#include "support/arena.h"

namespace nx {

enum class AllocationEffort : u8 {
  Quick,  // no coalescing, and no search for good places to split
  Thorough,
};

// Replaces what `result` held, keeping its memory. Nothing in it points into `scratch`, which the caller may then
// reset. The operands of each instruction must fit in the registers that it neither clobbers nor fixes.
void allocate_registers(const MachineFunction& function, const RegisterFile& registers, AllocationEffort effort,
                        Arena& scratch, Allocation& result);

}  // namespace nx
