// backends/elf/shared_library.h: a shared library, made without a linker. Its externs come from the C library.
#pragma once

#include "backends/common/link_errors.h"

namespace nx::elf {

// Empty after an error.
std::vector<u8> write_shared_library(const Object& object, const LinkErrors& errors);

}  // namespace nx::elf
