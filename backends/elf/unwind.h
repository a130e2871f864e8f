// backends/elf/unwind.h: the tables with which debuggers, profilers and C++ exceptions get through Nx frames.
// The format is DWARF's call frame information, as the Linux Standard Base adapts it for `.eh_frame`.
#pragma once

#include "backends/common/object.h"

namespace nx::elf {

// A linker makes the sorted index itself, so only a finished image needs one from us.
enum class UnwindIndex : bool { No, Yes };

// The program was compiled with `BackendOptions::debug_info`.
void add_unwind_tables(Object& object, const CompiledProgram& program, UnwindIndex index);

}  // namespace nx::elf
