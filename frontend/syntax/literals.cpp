#include "frontend/syntax/literals.h"

#include <algorithm>
#include <charconv>
#include <limits>

#include "support/utf8.h"

namespace nx::front {
namespace {

Escape read_unicode_escape(std::string_view text) {
  if (!text.starts_with("\\u{")) return {.size = 2};
  Escape escape{.size = 3};
  for (; escape.size < text.size() && digit_value(text[escape.size]) < 16; ++escape.size) {
    escape.value = std::min(escape.value * 16 + digit_value(text[escape.size]), 0x110000U);
  }
  if (!text.substr(escape.size).starts_with('}')) return escape;
  escape.is_valid = escape.size > 3 && is_unicode_scalar(escape.value);
  ++escape.size;
  return escape;
}

bool is_below_one(std::string_view digits) {
  const size_t mark = std::min(digits.find_first_of("eE"), digits.size());
  i64 exponent = 0;
  for (const char letter : digits.substr(mark)) {
    if (digit_value(letter) < 10) exponent = std::min<i64>(exponent * 10 + digit_value(letter), 1 << 30);
  }
  if (digits.find('-') != std::string_view::npos) exponent = -exponent;
  const size_t point = std::min(digits.find('.'), mark);
  return static_cast<i64>(point) - static_cast<i64>(digits.find_first_not_of("0.")) + exponent <= 0;
}

// `from_chars` ignores the locale, as `strtod` does not, but leaves open on which side a value is out of range.
template <typename Real>
Real parse_real(std::string_view digits) {
  Real value = 0;
  if (std::from_chars(digits.data(), digits.data() + digits.size(), value).ec == std::errc()) return value;
  return is_below_one(digits) ? 0 : std::numeric_limits<Real>::infinity();
}

}  // namespace

u32 radix_of(std::string_view text) {
  if (text.size() < 2 || text[0] != '0') return 10;
  return text[1] == 'x' ? 16 : text[1] == 'o' ? 8 : text[1] == 'b' ? 2 : 10;
}

Escape read_escape(std::string_view text) {
  constexpr std::string_view kLetters = "nrt0\\'\"";
  constexpr char kValues[] = "\n\r\t\0\\'\"";
  if (text.size() < 2) return {.size = 1};
  if (text[1] == 'u') return read_unicode_escape(text);
  if (text[1] == 'x') {
    if (text.size() < 4 || digit_value(text[2]) > 15 || digit_value(text[3]) > 15) return {.size = 2};
    return {.value = digit_value(text[2]) * 16 + digit_value(text[3]), .size = 4, .is_valid = true, .is_byte = true};
  }
  const size_t position = kLetters.find(text[1]);
  if (position == std::string_view::npos) return {.size = text[1] > ' ' ? 2U : 1U};
  return {.value = static_cast<u32>(kValues[position]), .size = 2, .is_valid = true};
}

std::optional<i128> integer_value(std::string_view token) {
  constexpr u128 kLargest = ~u128{0} >> 1;
  const u32 radix = radix_of(token);
  u128 value = 0;
  for (const char letter : token.substr(radix == 10 ? 0 : 2)) {
    if (letter == '_') continue;
    const u32 digit = digit_value(letter);
    if (value >> 120 != 0 && value > (kLargest - digit) / radix) return std::nullopt;
    value = value * radix + digit;
  }
  return static_cast<i128>(value);
}

FloatValue float_value(std::string_view token) {
  std::string digits(token);
  std::erase(digits, '_');
  return {parse_real<double>(digits), parse_real<float>(digits)};
}

u32 character_value(std::string_view token) {
  return token[1] == '\\' ? read_escape(token.substr(1)).value : decode_utf8(token.substr(1)).value;
}

std::string string_value(std::string_view token) {
  std::string bytes;
  std::string_view rest = token.substr(1, token.size() - 2);
  for (size_t at = rest.find('\\'); at != std::string_view::npos; at = rest.find('\\')) {
    bytes += rest.substr(0, at);
    const Escape escape = read_escape(rest.substr(at));
    if (escape.is_byte) {
      bytes += static_cast<char>(escape.value);
    } else {
      append_utf8(bytes, escape.value);
    }
    rest.remove_prefix(at + escape.size);
  }
  return bytes += rest;
}

}  // namespace nx::front
