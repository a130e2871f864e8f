// backends/elf/section_writer.h: appends little-endian fields, and the relocations that fill some of them, to a
// section.
#pragma once

#include "backends/common/object.h"
#include "backends/common/put_bytes.h"

namespace nx::elf {

class SectionWriter {
 public:
  explicit SectionWriter(Section& section) : section_(section) {}

  u64 offset() const { return section_.size; }

  void number(u64 value, u32 size) { append(put_little_endian, value, size); }
  void byte(u64 value) { number(value, 1); }
  void unsigned_leb(u64 value) { append(put_unsigned, value); }
  void signed_leb(i64 value) { append(put_signed, value); }
  void bytes(std::span<const u8> items) { append(put_bytes, items); }

  // A name in text IR may hold a zero byte, which would end it early.
  void text(std::string_view letters) {
    for (const char letter : letters) byte(letter == 0 ? '?' : static_cast<u8>(letter));
    byte(0);
  }

  void address(RelocationKind kind, SymbolId symbol, i64 addend = 0) {
    section_.relocations.push_back({offset(), kind, symbol, addend});
    number(0, kind == RelocationKind::Absolute64 ? 8 : 4);
  }

  void align(u32 alignment) {
    while (offset() % alignment != 0) byte(0);
    section_.alignment = std::max(section_.alignment, alignment);
  }

  void patch32(u64 place, u64 value) {
    for (u32 byte = 0; byte < 4; ++byte) section_.bytes[place + byte] = static_cast<u8>(value >> (8 * byte));
  }

  // A field that holds the size of what lies between itself and `end_length`.
  u64 begin_length() {
    number(0, 4);
    return offset();
  }
  void end_length(u64 start) { patch32(start - 4, offset() - start); }

 private:
  void append(auto put, auto... fields) {
    put(section_.bytes, fields...);
    section_.size = section_.bytes.size();
  }

  Section& section_;
};

}  // namespace nx::elf
