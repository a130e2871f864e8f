// backends/riscv/interrupt.h: what makes a function a machine-mode trap handler.
#pragma once

#include "backends/riscv/assembler.h"
#include "regalloc/allocation.h"

namespace nx::riscv {

// Emits code that saves the interrupted state, calls the code after itself as an ordinary function, restores the state
// and returns with `mret`. It saves only what that function may change, unless the function takes a `*TrapFrame`.
void emit_interrupt_entry(Assembler& assembler, const MachineFunction& function, const Allocation& allocation,
                          bool takes_frame);

}  // namespace nx::riscv
