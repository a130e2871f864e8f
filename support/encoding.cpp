#include "support/encoding.h"

#include <cstring>

#include "support/messages.h"
#include "support/utf8.h"

namespace nx {
namespace {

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

// What to call a character that looks like a space, or like nothing. Empty for any other.
std::string_view odd_space_name(u32 value) {
  if (value == 0xA0 || value == 0x2007 || value == 0x202F) return "no-break space";
  if ((value >= 0x200B && value <= 0x200D) || value == 0x2060 || value == 0xFEFF) return "zero-width character";
  if ((value >= 0x2000 && value <= 0x200A) || value == 0x205F || value == 0x3000) return "Unicode space";
  return "";
}

}  // namespace

bool check_encoding(const SourceFile& file, Diagnostics& diagnostics) {
  const std::string_view text = file.text();
  if (const std::string_view encoding = wide_encoding_of(text); !encoding.empty()) {
    diagnostics.error({file.id(), 0, 0}, messages::kWideEncoding, encoding)
        .with_fix(fmt::format("save it as UTF-8, for example with `iconv -f {} -t UTF-8`", encoding));
    return false;
  }
  for (u32 at = skip_ascii(text, 0); at < text.size(); at = skip_ascii(text, at)) {
    const CodePoint character = decode_utf8(text.substr(at));
    if (character.size == 0) {
      if (text.find('\0') != std::string_view::npos) {
        diagnostics.error({file.id(), 0, 0}, messages::kBinaryFile);
      } else {
        diagnostics.error({file.id(), at, at + 1}, messages::kInvalidUtf8, static_cast<u8>(text[at]))
            .with_fix("save the file as UTF-8; in a string, write a raw byte as `\\xHH`");
      }
      return false;
    }
    if (is_bidirectional_control(character.value)) {
      diagnostics.error({file.id(), at, at + character.size}, messages::kBidirectionalControl, character.value)
          .with_label("it changes the order in which the line is shown")
          .with_fix(fmt::format("remove it; in a string, write `\\u{{{:X}}}`", character.value));
    }
    at += character.size;
  }
  return true;
}

bool is_smart_quote(u32 character) {
  return (character >= 0x2018 && character <= 0x201F) || character == 0xAB || character == 0xBB;
}

bool is_odd_space(u32 character) { return !odd_space_name(character).empty(); }

bool report_lookalike(const SourceFile& file, Span span, Diagnostics& diagnostics) {
  const auto [character, size] = decode_utf8(file.text().substr(span.begin));
  if (is_smart_quote(character)) {
    diagnostics.error(span, messages::kSmartQuote, file.text().substr(span.begin, size), character)
        .with_fix("write a plain `\"` or `'`");
  } else if (is_odd_space(character)) {
    diagnostics.error(span, messages::kOddSpace, odd_space_name(character), character)
        .with_fix("remove it, or type a plain space");
  } else {
    return false;
  }
  return true;
}

}  // namespace nx
