// frontend/syntax/token.h: tokens, which are places in the source text and never copies of it.
#pragma once

#include <string_view>

#include "support/id.h"

namespace nx::front {

using TokenId = Id<struct SourceTokenTag>;

enum class TokenKind : u8 {
#define NX_TOKEN(name, spelling) name,
#include "frontend/syntax/tokens.def"
};

struct Token {
  static constexpr u32 kLargestValue = (1 << 23) - 1;

  u32 offset;
  TokenKind kind;
  bool starts_line : 1;
  u32 value : 23;  // of a Name, its NameId; of any other token, its size in bytes
};
static_assert(sizeof(Token) == 8);

// "+=" or "while"; for a kind without a fixed spelling, words such as "a name".
std::string_view spelling(TokenKind kind);

constexpr bool is_opening_bracket(TokenKind kind) {
  return kind == TokenKind::LeftParen || kind == TokenKind::LeftBracket || kind == TokenKind::LeftBrace;
}
constexpr bool is_closing_bracket(TokenKind kind) {
  return kind == TokenKind::RightParen || kind == TokenKind::RightBracket || kind == TokenKind::RightBrace;
}
constexpr bool is_shift(TokenKind op) { return op == TokenKind::ShiftLeft || op == TokenKind::ShiftRight; }
constexpr bool is_equality(TokenKind op) { return op == TokenKind::EqualEqual || op == TokenKind::NotEqual; }
constexpr bool is_comparison(TokenKind op) {
  return is_equality(op) || op == TokenKind::Less || op == TokenKind::LessEqual || op == TokenKind::Greater ||
         op == TokenKind::GreaterEqual;
}

}  // namespace nx::front
