// frontend/syntax/literals.h: the values of literals. But for `read_escape`, these take tokens that the lexer accepted.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "support/integers.h"

namespace nx::front {

// 0 to 15, or more for what is no hexadecimal digit.
constexpr u32 digit_value(char letter) {
  if (letter >= '0' && letter <= '9') return static_cast<u32>(letter - '0');
  const char lower = static_cast<char>(letter | 0x20);
  return lower >= 'a' && lower <= 'f' ? static_cast<u32>(lower - 'a' + 10) : 16;
}

// By the prefix of the number that starts `text`.
u32 radix_of(std::string_view text);

struct Escape {
  u32 value = 0;
  u32 size = 0;  // of its spelling, or of what was read before the fault
  bool is_valid = false;
  bool is_byte = false;  // `\xHH`, which in a string is one byte and not a character
};

// `text` starts with a backslash.
Escape read_escape(std::string_view text);

struct FloatValue {
  double as_f64 = 0;
  float as_f32 = 0;  // rounded once, from the digits
};

// Nothing if it takes more than 127 bits.
std::optional<i128> integer_value(std::string_view token);
// Infinite where it is too large.
FloatValue float_value(std::string_view token);
u32 character_value(std::string_view token);
std::string string_value(std::string_view token);

}  // namespace nx::front
