// backends/riscv/veneers.h: calls are one `jal`, which reaches a mebibyte. This makes up for it in larger programs.
#pragma once

#include "backends/common/compiled_program.h"

namespace nx::riscv {

// A function above this size makes far calls by itself, as it might not reach its own end.
inline constexpr u32 kLargestWithNearCalls = 128 << 10;

// Sends each call that may be out of reach through a far jump at the end of the calling function.
void add_veneers(const Module& module, CompiledProgram& program);

}  // namespace nx::riscv
