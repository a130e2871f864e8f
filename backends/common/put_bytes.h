// backends/common/put_bytes.h: appends numbers to a list of bytes: little-endian, or in the LEB128 form that
// WebAssembly and DWARF share.
#pragma once

#include <span>
#include <vector>

#include "support/integers.h"

namespace nx {

using Bytes = std::vector<u8>;

inline void put_unsigned(Bytes& out, u64 value) {
  for (; value >= 0x80; value >>= 7) out.push_back(static_cast<u8>(value | 0x80));
  out.push_back(static_cast<u8>(value));
}

inline void put_signed(Bytes& out, i64 value) {
  for (; !fits_signed(value, 7); value >>= 7) out.push_back(static_cast<u8>(value | 0x80));
  out.push_back(static_cast<u8>(value & 0x7F));
}

inline void put_little_endian(Bytes& out, u64 value, u32 size) {
  for (u32 i = 0; i < size; ++i) out.push_back(static_cast<u8>(value >> 8 * i));
}

inline void put_bytes(Bytes& out, std::span<const u8> bytes) { out.insert(out.end(), bytes.begin(), bytes.end()); }

}  // namespace nx
