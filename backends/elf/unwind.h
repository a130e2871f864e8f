// backends/elf/unwind.h: the tables with which debuggers, profilers and C++ exceptions get through Nx frames.
// The format is DWARF's call frame information, as the Linux Standard Base adapts it for `.eh_frame`.
#pragma once

#include "backends/common/object.h"

namespace nx::elf {

// The program was compiled with `BackendOptions::debug_info`. A linker makes the sorted index itself.
void add_unwind_tables(Object& object, const CompiledProgram& program, LaidOutBy layout);

}  // namespace nx::elf
