// backends/riscv/entry_point.h: the first code of an executable, on Linux and on bare metal.
#pragma once

#include "backends/riscv/assembler.h"

namespace nx::riscv {

// `memory_end` is where a board's stack starts.
FunctionCode make_entry_point(const Module& module, u64 memory_end, Assembler& assembler);

}  // namespace nx::riscv
