// backends/riscv/dot_loops.h: the two dot products that run over a length known only at run time.
#pragma once

#include "backends/riscv/selector.h"

namespace nx::riscv {

VReg select_exact_dot_loop(Selector& s, const Instr& instr);
// Gives the eight sums, yet to be folded.
VReg select_row_loop(Selector& s, const Instr& instr);

}  // namespace nx::riscv
