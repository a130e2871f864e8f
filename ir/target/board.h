// ir/target/board.h: the memory of a bare-metal machine. By default it is QEMU's `virt`.
#pragma once

#include <string>
#include <vector>

#include "support/integers.h"

namespace nx {

inline constexpr u64 kVirtMemoryStart = 0x8000'0000;

// Whether it can stand in assembly as it is, and names nothing else in an ELF file.
bool is_code_section_name(std::string_view name);

// Where the functions of one `@section` start.
struct SectionStart {
  std::string name;
  u64 address = 0;
};

struct Board {
  u64 load_address = kVirtMemoryStart;
  u64 memory_size = 128 << 20;  // from there on: the image, then the heap, then the stack
  std::vector<SectionStart> section_starts;

  u64 memory_end() const { return load_address + memory_size; }
};

}  // namespace nx
