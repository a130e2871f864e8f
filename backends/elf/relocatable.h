// backends/elf/relocatable.h: an object file for the system's linker. It suits PIE programs and shared libraries.
#pragma once

#include "backends/common/object.h"

namespace nx::elf {

std::vector<u8> write_relocatable(const Object& object);

}  // namespace nx::elf
