// backends/common/call_table.h: the table with which a trap walks up the stack and names the calls that led to it.
// std/runtime/calls.nx reads it, and has the layout.
#pragma once

#include "backends/common/object.h"

namespace nx {

// The runtime declares it `extern`, and the compiler defines it.
inline constexpr std::string_view kCallTableName = "nx_call_table";

// Does nothing unless the runtime names the table. The program was compiled with `BackendOptions::debug_info`.
// The table counts from the start of the code, so it leaves out named sections that a linker may move.
void add_call_table(Object& object, const Module& module, const CompiledProgram& program, LaidOutBy layout);

}  // namespace nx
