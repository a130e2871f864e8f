#include "ir/text/reader.h"

#include <algorithm>
#include <charconv>

#include "ir/eval/scalar.h"
#include "ir/text/spelling.h"
#include "support/encoding.h"

namespace nx::text {
namespace {

template <typename Number, typename... Base>
bool read_whole(std::string_view text, Number& value, Base... base) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base...);
  return error == std::errc{} && end == text.data() + text.size();
}

template <typename Float>
std::optional<u64> float_bits(std::string_view text) {
  Float value = 0;
  return read_whole(text, value) ? std::optional(eval::rounded_bits(value)) : std::nullopt;
}

}  // namespace

Reader::Reader(const SourceFile& file, Diagnostics& diagnostics)
    : text_(file.text()), file_(file), diagnostics_(diagnostics) {
  const u32 errors = diagnostics.error_count();
  has_failed_ = !check_encoding(file, diagnostics) || diagnostics.error_count() > errors;
  const u32 start = file.line_start(1);
  move_to(text_.substr(start).starts_with("#!") ? start + file.line_text(1).size() : start);
}

void Reader::stop() {
  has_failed_ = true;
  token_ = {};
}

Token Reader::take() {
  Token taken = std::move(token_);
  advance();
  return taken;
}

void Reader::move_to(u32 offset) {
  offset_ = offset;
  advance();
}

void Reader::skip_blanks() {
  while (text_.data()[offset_] == ' ' || text_.data()[offset_] == '\t') ++offset_;
  if (text_.substr(offset_).starts_with("//")) offset_ = std::min(text_.find_first_of("\r\n", offset_), text_.size());
}

void Reader::advance() {
  token_ = {};
  if (has_failed_) return;
  skip_blanks();
  token_.span = {file_.id(), offset_, offset_};
  if (offset_ == text_.size()) return;

  const std::string_view rest = text_.substr(offset_);
  const char first = rest[0];
  if (first == '\n' || first == '\r') {
    token_.kind = TokenKind::LineEnd;
    ++offset_;
    return;
  }
  if (rest.starts_with("->") || std::string_view("(){}[],:=").find(first) != std::string_view::npos) {
    token_.kind = TokenKind::Punctuation;
    token_.text = rest.substr(0, first == '-' ? 2 : 1);
    offset_ += token_.text.size();
  } else {
    token_.kind = first == '@'   ? TokenKind::Function
                  : first == '$' ? TokenKind::Global
                  : first == '%' ? TokenKind::Value
                  : first == '"' ? TokenKind::String
                                 : TokenKind::Word;
    if (token_.kind != TokenKind::Word && token_.kind != TokenKind::String) ++offset_;
    text_.data()[offset_] == '"' ? scan_string() : scan_word();
  }
  token_.span.end = offset_;
}

void Reader::scan_word() {
  const u32 start = offset_;
  // Signs belong to numbers: before them, and in their exponents.
  const auto continues = [&](char c) {
    return is_name_character(c) || (token_.kind == TokenKind::Word && (c == '-' || c == '+'));
  };
  while (continues(text_.data()[offset_])) ++offset_;
  token_.text = text_.substr(start, offset_ - start);
  if (offset_ > start) return;
  const Span span{file_.id(), start, start};
  if (start < text_.size() && report_lookalike(file_, span, diagnostics_)) return stop();
  fail(span, messages::kIrExpected, "a name, number or punctuation", quoted(text_.substr(start, 1)));
}

void Reader::scan_string() {
  const u32 start = offset_++;
  while (offset_ < text_.size() && text_[offset_] != '\n' && text_[offset_] != '\r') {
    u8 byte = text_[offset_++];
    if (byte == '"') return;
    if (byte == '\\') {
      const std::string_view digits = text_.substr(offset_, 2);
      if (digits.size() != 2 || !read_whole(digits, byte, 16)) {
        fail({file_.id(), offset_ - 1, offset_}, messages::kIrExpected, "two hexadecimal digits", quoted(digits));
        return;
      }
      offset_ += 2;
    }
    token_.text += static_cast<char>(byte);
  }
  fail({file_.id(), start, offset_}, messages::kIrInvalid, "this string does not end on its line");
}

void Reader::fail_expecting(std::string_view what) {
  const Span span = token_.span;
  const std::string found = at_line_end() ? (at_end() ? "the end of the file" : "the end of the line")
                                          : fmt::format("`{}`", text_.substr(span.begin, span.end - span.begin));
  fail(span, messages::kIrExpected, what, found);
}

bool Reader::at(std::string_view text) const {
  return (token_.kind == TokenKind::Word || token_.kind == TokenKind::Punctuation) && token_.text == text;
}

bool Reader::accept(std::string_view text) {
  if (!at(text)) return false;
  advance();
  return true;
}

void Reader::expect(std::string_view text) {
  if (!accept(text)) fail_expecting(fmt::format("`{}`", text));
}

Token Reader::expect(TokenKind kind, std::string_view what) {
  if (token_.kind != kind) fail_expecting(what);
  return take();
}

void Reader::end_line() {
  if (!at_line_end()) fail_expecting("the end of the line");
  while (token_.kind == TokenKind::LineEnd) advance();
}

void Reader::skip_line() {
  if (!at_line_end()) move_to(std::min(text_.find_first_of("\r\n", offset_), text_.size()));
  end_line();
}

bool Reader::accept_attribute(std::string_view name) {
  if (!accept(name)) return false;
  expect("=");
  return true;
}

std::optional<u32> Reader::accept_one_of(std::span<const std::string_view> words) {
  for (u32 i = 0; i < words.size(); ++i) {
    if (accept(words[i])) return i;
  }
  return std::nullopt;
}

u32 Reader::expect_one_of(std::span<const std::string_view> words, std::string_view what) {
  const std::optional<u32> position = accept_one_of(words);
  if (!position) fail_expecting(what);
  return position.value_or(0);
}

i128 Reader::number(i128 low, i128 high) {
  std::string_view digits = token_.text;
  const bool is_negative = digits.starts_with('-');
  if (is_negative) digits.remove_prefix(1);
  const bool is_hexadecimal = digits.starts_with("0x");
  u64 magnitude = 0;
  if (token_.kind != TokenKind::Word ||
      !read_whole(digits.substr(is_hexadecimal ? 2 : 0), magnitude, is_hexadecimal ? 16 : 10)) {
    fail_expecting("an integer of at most 64 bits");
    return low;
  }
  const i128 value = is_negative ? -i128{magnitude} : i128{magnitude};
  if (value < low || value > high) {
    fail(token_.span, messages::kIrOutOfRange, static_cast<i64>(low), static_cast<u64>(high));
    return low;
  }
  advance();
  return value;
}

u32 Reader::index_below(u32 limit, std::string_view what) {
  const Span span = token_.span;
  const u32 index = count();
  if (index < limit) return index;
  fail(span, messages::kIrUnknown, what, index);
  return 0;
}

u64 Reader::scalar_bits(TypeId type) {
  const i128 highest = type == kBool ? 1 : low_mask(bit_width(type));
  if (!is_float(type)) return static_cast<u64>(number(type == kBool ? 0 : -highest / 2 - 1, highest));
  if (token_.text.starts_with("0x")) return static_cast<u64>(number(0, highest));
  const std::optional<u64> bits = type == kF32 ? float_bits<float>(token_.text) : float_bits<double>(token_.text);
  if (token_.kind != TokenKind::Word || !bits) fail_expecting(fmt::format("an {}", type_name(type)));
  advance();
  return bits.value_or(0);
}

std::optional<TypeId> Reader::accept_type() {
  for (u32 i = kBool.index; i < kValueTypeCount; ++i) {
    if (accept(type_name(TypeId(i)))) return TypeId(i);
  }
  return std::nullopt;
}

TypeId Reader::type() {
  const std::optional<TypeId> found = accept_type();
  if (!found) fail_expecting("a type");
  return found.value_or(kI64);
}

}  // namespace nx::text
