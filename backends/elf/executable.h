// backends/elf/executable.h: a static executable, which needs no linker to make and no library to run.
#pragma once

#include "backends/common/link_errors.h"

namespace nx::elf {

inline constexpr u64 kLinuxLoadAddress = 0x401000;

// The object has an entry point. Empty after an error.
std::vector<u8> write_executable(const Object& object, const LinkErrors& errors, u64 address = kLinuxLoadAddress);

}  // namespace nx::elf
