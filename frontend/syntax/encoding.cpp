#include "frontend/syntax/encoding.h"

#include <cstring>

#include "frontend/messages.h"

namespace nx::front {
namespace {

bool is_bidirectional_control(u32 value) {
  return (value >= 0x202A && value <= 0x202E) || (value >= 0x2066 && value <= 0x2069) || value == 0x200E ||
         value == 0x200F || value == 0x061C;
}

// Without a byte-order mark, such a file shows in the zero bytes that pad its first, ASCII, characters.
std::string_view wide_encoding_of(std::string_view text) {
  using namespace std::string_view_literals;
  if (text.starts_with("\xFF\xFE\0\0"sv) || text.starts_with("\0\0\xFE\xFF"sv)) return "UTF-32";
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) return "UTF-16";
  if (text.size() < 8) return "";
  for (size_t at = 1; at < 8; ++at) {
    if ((text[at] == 0) == (text[at - 1] == 0)) return "";
  }
  return "UTF-16";
}

u32 skip_ascii(std::string_view text, u32 at) {
  for (u64 word = 0; at + sizeof word <= text.size(); at += sizeof word) {
    std::memcpy(&word, &text[at], sizeof word);
    if ((word & 0x8080808080808080) != 0) break;
  }
  while (at < text.size() && static_cast<u8>(text[at]) < 0x80) ++at;
  return at;
}

}  // namespace

CodePoint decode_utf8(std::string_view text) {
  constexpr u32 kSmallest[] = {0, 0, 0x80, 0x800, 0x10000};
  const u8 lead = static_cast<u8>(text[0]);
  if (lead < 0x80) return {lead, 1};
  const u32 size = lead < 0xC0 ? 0 : lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : lead < 0xF8 ? 4 : 0;
  if (size == 0 || size > text.size()) return {};
  u32 value = lead & (0x7F >> size);
  for (u32 at = 1; at < size; ++at) {
    if ((text[at] & 0xC0) != 0x80) return {};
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

bool check_encoding(const SourceFile& file, Diagnostics& diagnostics) {
  const std::string_view text = file.text();
  if (const std::string_view encoding = wide_encoding_of(text); !encoding.empty()) {
    diagnostics.error({file.id(), 0, 0}, kWideEncoding, encoding)
        .with_fix(fmt::format("save it as UTF-8, for example with `iconv -f {} -t UTF-8`", encoding));
    return false;
  }
  for (u32 at = skip_ascii(text, 0); at < text.size(); at = skip_ascii(text, at)) {
    const CodePoint character = decode_utf8(text.substr(at));
    if (character.size == 0) {
      if (text.find('\0') != std::string_view::npos) {
        diagnostics.error({file.id(), 0, 0}, kBinaryFile);
      } else {
        diagnostics.error({file.id(), at, at + 1}, kInvalidUtf8, static_cast<u8>(text[at]))
            .with_fix("save the file as UTF-8; in a string, write a raw byte as `\\xHH`");
      }
      return false;
    }
    if (is_bidirectional_control(character.value)) {
      diagnostics.error({file.id(), at, at + character.size}, kBidirectionalControl, character.value)
          .with_label("it changes the order in which the line is shown")
          .with_fix(fmt::format("remove it; in a string, write `\\u{{{:X}}}`", character.value));
    }
    at += character.size;
  }
  return true;
}

}  // namespace nx::front
