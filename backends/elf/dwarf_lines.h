// backends/elf/dwarf_lines.h: `.debug_line`, which maps addresses to places in the source.
#pragma once

#include "backends/common/object.h"

namespace nx::elf {

void add_line_table(Object& object, const Module& module, const CompiledProgram& program);

}  // namespace nx::elf
