// backends/riscv/edits.h: the allocator's moves, spills, reloads and constants as instructions.
#pragma once

#include "backends/riscv/frame.h"

namespace nx::riscv {

void emit_edit(Assembler& assembler, const Frame& frame, const Edit& edit);

}  // namespace nx::riscv
