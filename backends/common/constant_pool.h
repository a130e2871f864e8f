// backends/common/constant_pool.h: one function's read-only data. The body already makes equal constants one value.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "support/integers.h"

namespace nx {

struct ConstantPool {
  std::vector<u8> bytes;
  u32 alignment = 1;

  void clear() {
    bytes.clear();
    alignment = 1;
  }

  // Each gives the offset of what it adds.
  u32 add_zeros(size_t size, u32 wanted_alignment) {
    const size_t offset = align_up(bytes.size(), wanted_alignment);
    bytes.resize(offset + size);
    alignment = std::max(alignment, wanted_alignment);
    return static_cast<u32>(offset);
  }
  u32 add(std::span<const u8> data, u32 wanted_alignment) {
    const u32 offset = add_zeros(data.size(), wanted_alignment);
    std::copy(data.begin(), data.end(), bytes.begin() + offset);
    return offset;
  }
};

}  // namespace nx
