// backends/elf/riscv_attributes.h: the section that tells linkers and disassemblers which extensions the code uses.
#pragma once

#include "backends/elf/elf_file.h"

namespace nx::elf {

// Does nothing for another processor.
void add_riscv_attributes(File& file, const Object& object);

}  // namespace nx::elf
