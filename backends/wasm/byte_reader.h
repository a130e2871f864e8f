// backends/wasm/byte_reader.h: reads back the numbers that backends/common/put_bytes.h wrote.
#pragma once

#include <algorithm>
#include <span>
#include <utility>

#include "support/integers.h"

namespace nx::wasm {

class ByteReader {
 public:
  explicit ByteReader(std::span<const u8> bytes) : bytes_(bytes) {}

  size_t left() const { return bytes_.size() - position_; }
  u8 byte() { return bytes_[position_++]; }
  u64 take_unsigned() { return take_groups().first; }
  i64 take_signed() {
    const auto [value, bits] = take_groups();
    return sign_extend(value, std::min(bits, 64U));
  }
  u64 take_little_endian(u32 size) {
    u64 value = 0;
    for (u32 i = 0; i < size; ++i) value |= u64{byte()} << 8 * i;
    return value;
  }

 private:
  std::pair<u64, u32> take_groups() {
    u64 value = 0;
    u32 bits = 0;
    for (u8 group = 0x80; group >= 0x80; bits += 7) {
      group = byte();
      value |= u64{group & 0x7FU} << bits;
    }
    return {value, bits};
  }

  std::span<const u8> bytes_;
  size_t position_ = 0;
};

}  // namespace nx::wasm
