// ir/text/reader.h: the tokens of text IR, and the small phrases made of them.
//
// Only the first error is reported. After it the text seems to have ended, so every loop of the parser stops.
#pragma once

#include <optional>
#include <span>

#include "ir/text/messages.h"
#include "ir/types.h"

namespace nx::text {

enum class TokenKind : u8 { Word, Function, Global, Value, String, Punctuation, LineEnd, End };

struct Token {
  TokenKind kind = TokenKind::End;
  Span span;
  std::string text;  // without sigil, quotes or escapes
};

class Reader {
 public:
  // It starts at the first token, past a `#!` line, and fails at once unless the file is UTF-8.
  Reader(const SourceFile& file, Diagnostics& diagnostics);

  const Token& peek() const { return token_; }
  Token take();
  void move_to(u32 offset);
  bool has_failed() const { return has_failed_; }
  bool at_end() const { return token_.kind == TokenKind::End; }
  bool at_line_end() const { return token_.kind == TokenKind::LineEnd || at_end(); }

  template <typename... Arguments>
  Diagnostic& fail(Span span, const Message& message, const Arguments&... arguments) {
    Diagnostic& result = has_failed_ ? ignored_ : diagnostics_.error(span, message, arguments...);
    stop();
    return result;
  }
  void fail_expecting(std::string_view what);

  // A word or punctuation.
  bool at(std::string_view text) const;
  bool accept(std::string_view text);
  void expect(std::string_view text);
  Token expect(TokenKind kind, std::string_view what);
  // Also passes empty lines.
  void end_line();
  void skip_line();
  // `name=`.
  bool accept_attribute(std::string_view name);

  // The word's position in `words`.
  std::optional<u32> accept_one_of(std::span<const std::string_view> words);
  u32 expect_one_of(std::span<const std::string_view> words, std::string_view what);
  template <typename Enum>
  Enum optional_word(std::span<const std::string_view> words) {
    return static_cast<Enum>(accept_one_of(words).value_or(0));
  }

  // Decimal or hexadecimal. After an error it is `low`.
  i128 number(i128 low, i128 high);
  i64 signed_number() { return static_cast<i64>(number(INT64_MIN, INT64_MAX)); }
  u32 count() { return static_cast<u32>(number(0, UINT32_MAX)); }
  u32 index_below(u32 limit, std::string_view what);
  // The bits of a number of a scalar type.
  u64 scalar_bits(TypeId type);
  std::optional<TypeId> accept_type();
  TypeId type();

 private:
  void advance();
  void skip_blanks();
  void stop();
  void scan_word();
  void scan_string();

  std::string_view text_;
  const SourceFile& file_;
  Diagnostics& diagnostics_;
  Diagnostic ignored_;
  Token token_;
  u32 offset_ = 0;
  bool has_failed_ = false;
};

}  // namespace nx::text
