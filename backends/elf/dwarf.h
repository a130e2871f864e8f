// backends/elf/dwarf.h: debug information in DWARF 4: lines, inlined calls, types and variables.
#pragma once

#include "backends/common/object.h"

namespace nx::elf {

// The program was compiled with `BackendOptions::debug_info`. Relative paths start at `working_folder`.
void add_debug_info(Object& object, const Module& module, const CompiledProgram& program,
                    std::string_view working_folder);

}  // namespace nx::elf
