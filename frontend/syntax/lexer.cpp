#include "frontend/syntax/lexer.h"

#include <array>

#include "frontend/messages.h"
#include "frontend/syntax/literals.h"
#include "support/encoding.h"
#include "support/messages.h"
#include "support/utf8.h"

namespace nx::front {
namespace {

constexpr std::array<bool, 256> kNameLetters = [] {
  std::array<bool, 256> letters{};
  for (u32 code = 0; code < 128; ++code) {
    letters[code] = code == '_' || (code >= '0' && code <= '9') || ((code | 0x20) >= 'a' && (code | 0x20) <= 'z');
  }
  return letters;
}();

bool is_name_letter(char letter) { return kNameLetters[static_cast<u8>(letter)]; }
bool is_decimal_digit(char letter) { return letter >= '0' && letter <= '9'; }
bool is_line_end(char letter) { return letter == '\n' || letter == '\r'; }

// The zero byte after the text ends every scan, so that none needs to compare positions.
class Lexer {
 public:
  Lexer(SyntaxTree& tree, Names& names, Diagnostics& diagnostics)
      : tree_(tree), names_(names), diagnostics_(diagnostics), text_(tree.file->text()), at_(text_.data()) {}

  void run() {
    if (!check_encoding(*tree_.file, diagnostics_) || !lex_tokens()) {
      tree_.tokens.clear();
      tree_.tokens.add(Token{0, TokenKind::Invalid, true, 0});
    }
    tree_.tokens.add(Token{static_cast<u32>(text_.size()), TokenKind::End, true, 0});
  }

 private:
  bool lex_tokens() {
    tree_.tokens.reserve(static_cast<u32>(text_.size() / 3));
    at_ += tree_.file->line_start(1);
    if (rest().starts_with("#!")) skip_line_comment();
    while (true) {
      skip_space_and_comments();
      start_ = at_;
      if (*at_ == 0) break;
      if (is_name_letter(*at_) && !is_decimal_digit(*at_)) {
        add_name();
      } else {
        const TokenKind kind = lex_other();
        add(kind, static_cast<u32>(at_ - start_));
      }
    }
    if (!at_end()) diagnostics_.error(span_of(at_, at_ + 1), messages::kBinaryFile).with_label("a zero byte");
    return at_end();
  }

  [[gnu::noinline]] TokenKind report_too_large(TokenKind kind) {
    error(kind == TokenKind::Name ? kTooManyNames : kTokenTooLong);
    return TokenKind::Invalid;
  }

  [[gnu::flatten]] void add(TokenKind kind, u32 value) {
    if (value > Token::kLargestValue) kind = report_too_large(kind);
    tree_.tokens.add(Token{offset_of(start_), kind, starts_line_, value & Token::kLargestValue});
    starts_line_ = false;
  }

  void add_name() {
    skip_name_letters();
    const u32 size = static_cast<u32>(at_ - start_);
    const u32 name = names_.intern({start_, size}).index;
    const bool is_keyword = name < kKeywordCount;
    add(is_keyword ? static_cast<TokenKind>(name) : TokenKind::Name, is_keyword ? size : name);
  }

  void skip_name_letters() {
    const char* at = at_;
    while (is_name_letter(*at)) ++at;
    at_ = at;
  }

  void skip_space_and_comments() {
    while (true) {
      const char* at = at_;
      while (*at == ' ' || *at == '\t') ++at;
      at_ = at;
      if (is_line_end(*at)) {
        starts_line_ = true;
        ++at_;
      } else if (at[0] == '/' && at[1] == '/') {
        skip_line_comment();
      } else if (at[0] == '/' && at[1] == '*') {
        skip_block_comment();
      } else if (static_cast<u8>(*at) < 0x80 || !skip_odd_space()) {
        return;
      }
    }
  }

  void skip_line_comment() {
    start_ = at_;
    while (!at_line_end()) ++at_;
    add_comment();
  }

  void skip_block_comment() {
    start_ = at_;
    u32 depth = 0;
    do {
      if (at_end()) {
        diagnostics_.error(span_of(start_, start_ + 2), kUnterminatedComment)
            .with_fix("close it with `*/`; comments nest, so each `/*` inside needs one too");
        return add(TokenKind::Invalid, 2);
      }
      const bool opens = at_[0] == '/' && at_[1] == '*';
      const bool closes = at_[0] == '*' && at_[1] == '/';
      starts_line_ |= is_line_end(*at_);
      depth = depth + opens - closes;
      at_ += opens || closes ? 2 : 1;
    } while (depth > 0);
    add_comment();
  }

  void add_comment() { tree_.comments.push_back({offset_of(start_), static_cast<u32>(at_ - start_)}); }

  bool skip_odd_space() {
    const CodePoint character = decode_utf8(rest());
    if (!is_odd_space(character.value)) return false;
    start_ = at_;
    while (!at_end() && decode_utf8(rest()).value == character.value) at_ += character.size;
    return report_lookalike(*tree_.file, span_of(start_, at_), diagnostics_);
  }

  TokenKind lex_other() {
    using enum TokenKind;
    switch (*at_++) {
      case '(': return LeftParen;
      case ')': return RightParen;
      case '[': return LeftBracket;
      case ']': return RightBracket;
      case '{': return LeftBrace;
      case '}': return RightBrace;
      case ',': return Comma;
      case ';': return Semicolon;
      case ':': return Colon;
      case '@': return At;
      case '?': return Question;
      case '~': return Tilde;
      case '.': return !eat('.') ? Dot : eat('=') ? DotDotEqual : eat('.') ? Ellipsis : DotDot;
      case '!': return eat('=') ? NotEqual : Bang;
      case '=': return eat('=') ? EqualEqual : eat('>') ? FatArrow : Equal;
      case '+': return eat('=') ? PlusEqual : Plus;
      case '-': return eat('=') ? MinusEqual : eat('>') ? Arrow : Minus;
      case '*': return eat('=') ? StarEqual : Star;
      case '/': return eat('=') ? SlashEqual : Slash;
      case '%': return eat('=') ? PercentEqual : Percent;
      case '^': return eat('=') ? CaretEqual : Caret;
      case '&': return eat('&') ? AndAnd : eat('=') ? AmpersandEqual : Ampersand;
      case '|': return eat('|') ? OrOr : eat('=') ? PipeEqual : Pipe;
      case '<': return eat('<') ? (eat('=') ? ShiftLeftEqual : ShiftLeft) : eat('=') ? LessEqual : Less;
      case '>': return eat('>') ? (eat('=') ? ShiftRightEqual : ShiftRight) : eat('=') ? GreaterEqual : Greater;
      case '"': return lex_quoted(String);
      case '\'': return lex_quoted(Character);
      default: return is_decimal_digit(*--at_) ? lex_number() : lex_stray();
    }
  }

  // Whether there was a digit among them.
  bool skip_digits(u32 radix) {
    bool has_digit = false;
    for (; digit_value(*at_) < radix || *at_ == '_'; ++at_) has_digit |= *at_ != '_';
    return has_digit;
  }

  TokenKind lex_number() {
    const u32 radix = radix_of(rest());
    if (radix != 10) at_ += 2;
    const bool has_digits = skip_digits(radix);
    const bool has_leading_zero = radix == 10 && *start_ == '0' && at_ - start_ > 1;
    const bool is_float = radix == 10 && skip_fraction_and_exponent();
    if (!has_digits || is_name_letter(*at_)) {
      const bool has_suffix = has_digits && (*at_ == 'i' || *at_ == 'u' || *at_ == 'f');
      skip_name_letters();
      error(kMalformedNumber, token_text()).with_fix(has_suffix ? "numbers have no suffix: convert with `as`" : "");
    } else if (has_leading_zero) {
      error(kLeadingZero).with_fix("remove the zero, or write `0o` for octal");
    } else if (radix == 10 && !is_float && at_[0] == '.' && at_[1] != '.' && !is_name_letter(at_[1])) {
      ++at_;
      error(kMalformedNumber, token_text()).with_fix(fmt::format("write `{}0`", token_text()));
    } else {
      return is_float ? TokenKind::Float : TokenKind::Integer;
    }
    return TokenKind::Invalid;
  }

  bool skip_fraction_and_exponent() {
    const char* whole_end = at_;
    if (at_[0] == '.' && is_decimal_digit(at_[1])) {
      ++at_;
      skip_digits(10);
    }
    if (*at_ == 'e' || *at_ == 'E') {
      const char* digits = at_ + (at_[1] == '+' || at_[1] == '-' ? 2 : 1);
      if (is_decimal_digit(*digits)) {
        at_ = digits;
        skip_digits(10);
      }
    }
    return at_ != whole_end;
  }

  TokenKind lex_quoted(TokenKind kind) {
    const char quote = *start_;
    bool is_valid = true;
    u32 characters = 0;
    for (; !eat(quote); ++characters) {
      if (at_line_end()) {
        error(kUnterminatedLiteral, kind == TokenKind::String ? "string" : "character")
            .with_fix(fmt::format("close it with `{}` on the same line", quote));
        return TokenKind::Invalid;
      }
      if (*at_ == '\\') {
        is_valid &= skip_escape();
      } else {
        at_ += decode_utf8(rest()).size;
      }
    }
    if (is_valid && kind == TokenKind::Character && characters != 1) {
      error(kCharacterLength).with_fix("a string is written in double quotes");
      is_valid = false;
    }
    return is_valid ? kind : TokenKind::Invalid;
  }

  bool skip_escape() {
    const Escape escape = read_escape(rest());
    if (!escape.is_valid) {
      diagnostics_.error(span_of(at_, at_ + escape.size), kInvalidEscape, rest().substr(0, escape.size))
          .with_fix(R"(the escapes are \n \r \t \0 \\ \' \" \xHH and \u{H...} with a Unicode character's number)");
    }
    at_ += escape.size;
    return escape.is_valid;
  }

  TokenKind lex_stray() {
    const CodePoint character = decode_utf8(rest());
    at_ += character.size;
    if (is_smart_quote(character.value)) {
      report_lookalike(*tree_.file, span_of(start_, at_), diagnostics_);
      while (!at_line_end() && !is_smart_quote(decode_utf8(rest()).value)) at_ += decode_utf8(rest()).size;
      if (!at_line_end()) at_ += decode_utf8(rest()).size;
      return TokenKind::Invalid;
    }
    const std::string_view fix = character.value == '#'   ? "a comment starts with `//`"
                                 : character.value > 0x7F ? "outside strings and comments, write ASCII"
                                                          : "";
    error(kStrayCharacter, token_text(), character.value).with_fix(std::string(fix));
    while (is_name_letter(*at_) || static_cast<u8>(*at_) >= 0x80 || *at_ == *start_) ++at_;
    return TokenKind::Invalid;
  }

  bool eat(char letter) {
    if (*at_ != letter) return false;
    ++at_;
    return true;
  }

  template <typename... Arguments>
  Diagnostic& error(const Message& message, const Arguments&... arguments) {
    return diagnostics_.error(span_of(start_, at_), message, arguments...);
  }

  bool at_end() const { return offset_of(at_) == text_.size(); }
  bool at_line_end() const { return is_line_end(*at_) || (*at_ == 0 && at_end()); }
  u32 offset_of(const char* place) const { return static_cast<u32>(place - text_.data()); }
  Span span_of(const char* begin, const char* end) const {
    return {tree_.file->id(), offset_of(begin), offset_of(end)};
  }
  std::string_view rest() const { return text_.substr(offset_of(at_)); }
  std::string_view token_text() const { return {start_, at_}; }

  SyntaxTree& tree_;
  Names& names_;
  Diagnostics& diagnostics_;
  std::string_view text_;
  const char* at_;
  const char* start_ = nullptr;  // of the token or comment being read
  bool starts_line_ = true;
};

}  // namespace

void lex_file(SyntaxTree& tree, Names& names, Diagnostics& diagnostics) { Lexer(tree, names, diagnostics).run(); }

}  // namespace nx::front
