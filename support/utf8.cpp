#include "support/utf8.h"

#include <algorithm>

namespace nx {

CodePoint decode_utf8(std::string_view text) {
  constexpr u32 kSmallest[] = {0, 0, 0x80, 0x800, 0x10000};
  const u8 lead = static_cast<u8>(text[0]);
  if (lead < 0x80) return {lead, 1};
  const u32 size = lead < 0xC0 ? 0 : lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : lead < 0xF8 ? 4 : 0;
  if (size == 0 || size > text.size()) return {};
  u32 value = lead & (0x7F >> size);
  for (u32 at = 1; at < size; ++at) {
    if (!continues_character(text[at])) return {};
    value = value << 6 | (text[at] & 0x3F);
  }
  return value >= kSmallest[size] && is_unicode_scalar(value) ? CodePoint{value, size} : CodePoint{};
}

void append_utf8(std::string& out, u32 code_point) {
  constexpr u32 kLeadBits[] = {0, 0xC0, 0xE0, 0xF0};
  u32 following = code_point < 0x80 ? 0 : code_point < 0x800 ? 1 : code_point < 0x10000 ? 2 : 3;
  out += static_cast<char>(kLeadBits[following] | code_point >> (6 * following));
  while (following-- > 0) out += static_cast<char>(0x80 | (code_point >> (6 * following) & 0x3F));
}

bool is_bidirectional_control(u32 value) {
  return (value >= 0x202A && value <= 0x202E) || (value >= 0x2066 && value <= 0x2069) || value == 0x200E ||
         value == 0x200F || value == 0x061C;
}

std::string printable(std::string_view text) {
  std::string safe;
  while (!text.empty()) {
    const auto [value, size] = decode_utf8(text);
    const bool is_control = value < ' ' || (value >= 0x7F && value <= 0x9F) || is_bidirectional_control(value);
    safe += value == '\t' ? "    " : is_control ? "\xEF\xBF\xBD" : text.substr(0, size);
    text.remove_prefix(std::max(size, 1U));
  }
  return safe;
}

}  // namespace nx
