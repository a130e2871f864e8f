// frontend/syntax/encoding.h: UTF-8, and telling source text from what only pretends to be.
#pragma once

#include <string>
#include <string_view>

#include "support/diagnostics.h"

namespace nx::front {

struct CodePoint {
  u32 value = 0;
  u32 size = 0;  // in bytes; 0 if they are no valid UTF-8
};

// The character that starts `text`, which is not empty.
CodePoint decode_utf8(std::string_view text);
void append_utf8(std::string& out, u32 code_point);
constexpr bool is_unicode_scalar(u32 value) { return value < 0xD800 || (value >= 0xE000 && value <= 0x10FFFF); }

// Whether the file is UTF-8, so that it can be split into tokens. Reports why not, and any bidirectional control.
bool check_encoding(const SourceFile& file, Diagnostics& diagnostics);

}  // namespace nx::front
