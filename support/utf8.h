// support/utf8.h: the characters of UTF-8 text.
#pragma once

#include <string>
#include <string_view>

#include "support/integers.h"

namespace nx {

struct CodePoint {
  u32 value = 0;
  u32 size = 0;  // in bytes; 0 if they are no valid UTF-8
};

// The character that starts `text`, which is not empty.
CodePoint decode_utf8(std::string_view text);
void append_utf8(std::string& out, u32 code_point);

constexpr bool continues_character(char byte) { return (byte & 0xC0) == 0x80; }
constexpr bool is_unicode_scalar(u32 value) { return value < 0xD800 || (value >= 0xE000 && value <= 0x10FFFF); }
bool is_bidirectional_control(u32 value);

// One line that cannot steer a terminal: a tab becomes four spaces, and any other control or stray byte U+FFFD.
std::string printable(std::string_view text);

}  // namespace nx
