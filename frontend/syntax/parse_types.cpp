// frontend/syntax/parse_types.cpp: types, and the look-ahead that tells type arguments from a comparison.
#include "frontend/syntax/parser.h"

namespace nx::front {
namespace {

// Reads tokens as the parser would read types, but builds nothing. The limits keep a file of `a<b<c...` linear.
class TypeScanner {
 public:
  static constexpr u32 kDeepest = 256;
  static constexpr u32 kLongestLength = 1024;  // in tokens, of an array's length

  TypeScanner(const SyntaxTree& tree, u32 start) : tree_(tree), next_(start) {}

  bool skip_arguments() {
    if (!eat(TokenKind::Less)) return false;
    do {
      if (!skip_type()) return false;
    } while (eat(TokenKind::Comma) && kind() != TokenKind::Greater && kind() != TokenKind::ShiftRight);
    if (kind() != TokenKind::ShiftRight) return eat(TokenKind::Greater);
    is_inside_shift_ = !is_inside_shift_;
    if (!is_inside_shift_) ++next_;
    return true;
  }

  std::optional<u32> next() const { return is_inside_shift_ ? std::nullopt : std::optional(next_); }

 private:
  bool skip_type() {
    const bool is_type = ++depth_ <= kDeepest && skip_type_here();
    --depth_;
    return is_type;
  }

  bool skip_type_here() {
    using enum TokenKind;
    if (eat(Func)) return skip_signature();
    if (eat(Star) || (eat(LeftBracket) && skip_length())) {
      eat(Const);
      return skip_type();
    }
    do {
      if (!eat(Name)) return false;
    } while (eat(Dot));
    return kind() != Less || skip_arguments();
  }

  bool skip_length() {
    using enum TokenKind;
    const u32 limit = next_ + kLongestLength;
    for (u32 open = 1; next_ < limit && kind() != End;) {
      open = open + (kind() == LeftBracket) - (kind() == RightBracket);
      ++next_;
      if (open == 0) return true;
    }
    return false;
  }

  bool skip_signature() {
    using enum TokenKind;
    if (!eat(LeftParen)) return false;
    while (!eat(RightParen)) {
      if (!skip_type() || (!eat(Comma) && kind() != RightParen)) return false;
    }
    return !eat(Arrow) || skip_type();
  }

  TokenKind kind() const { return tree_.tokens[TokenId(next_)].kind; }
  bool eat(TokenKind wanted) {
    if (kind() != wanted) return false;
    ++next_;
    return true;
  }

  const SyntaxTree& tree_;
  u32 next_;
  u32 depth_ = 0;
  bool is_inside_shift_ = false;  // the first half of a `>>` has closed a list
};

// Of the token after `as Name<...>`. Only after a pointer's type can `-` go on with the same expression.
bool starts_operand(const Token& token, bool is_pointer) {
  using enum TokenKind;
  const TokenKind kind = token.kind;
  if (kind == Minus || kind == Star || kind == Ampersand) return !is_pointer && !token.starts_line;
  return !token.starts_line && (kind == Name || kind == Integer || kind == Float || kind == Character ||
                                kind == LeftParen || kind == Tilde || kind == If || kind == Match || kind == Null);
}

}  // namespace

NodeId Parser::parse_type() { return parse_type_in(false); }

NodeId Parser::parse_type_in(bool is_cast) {
  using enum TokenKind;
  if (!at(Star) && !at(LeftBracket) && !at(Func)) return parse_named_type(is_cast);
  const Nested nested(*this, Surrounding::Brackets);
  const TokenKind first_kind = kind_;
  const TokenId first = advance();
  if (first_kind == Func) {
    if (!at(LeftParen)) fail_expected("`(`");
    const NodeId parameters = parse_list(NodeKind::List, RightParen, &Parser::parse_type);
    return add_node(NodeKind::FunctionType, first, {parameters, eat(Arrow) ? parse_type_in(is_cast) : NodeId()});
  }
  if (first_kind == LeftBracket && !eat(RightBracket)) {
    const NodeId length = parse_expression();
    if (at(Semicolon)) fail_expected("`]`", "an array type is written `[N]T`");
    expect_closer(RightBracket, first);
    return add_node(NodeKind::ArrayType, first, {length, parse_type_in(is_cast)});
  }
  const u16 flags = eat(Const) ? kIsConst : 0;
  return add_node(first_kind == Star ? NodeKind::PointerType : NodeKind::SliceType, first, {parse_type_in(is_cast)},
                  flags);
}

NodeId Parser::parse_named_type(bool is_cast) {
  if (!at(TokenKind::Name)) fail_expected("a type");
  const bool is_pointer = tree_.tokens[last_].kind != TokenKind::As;
  NodeId type = add_node(NodeKind::Name, advance());
  if (eat(TokenKind::Dot)) type = add_node(NodeKind::Member, expect_name("a type"), {type});
  if (!at(TokenKind::Less)) return type;
  if (is_cast) {
    // In `i as u32 < n`, the `<` compares.
    const std::optional<u32> after = scan_type_arguments();
    if (!after || starts_operand(peek(*after), is_pointer)) return type;
  }
  return parse_angle_list(NodeKind::Generic, &Parser::parse_type, type);
}

NodeId Parser::parse_angle_list(NodeKind kind, ItemParser parse_item, NodeId first) {
  const size_t mark = pending_.size();
  if (first) pending_.push_back(first);
  const Nested nested(*this, Surrounding::Brackets);
  const TokenId opener = advance();
  do {
    pending_.push_back((this->*parse_item)());
  } while (eat(TokenKind::Comma) && !at(TokenKind::Greater) && !at(TokenKind::ShiftRight));
  if (!eat_closing_angle()) expect_closer(TokenKind::Greater, opener, true);
  return add_pending(kind, opener, mark);
}

std::optional<u32> Parser::scan_type_arguments() const {
  TypeScanner scanner(tree_, next_);
  const std::optional<u32> after = scanner.skip_arguments() ? scanner.next() : std::nullopt;
  return after ? std::optional(*after - next_) : std::nullopt;
}

// No comparison ends before a closing bracket or a comma, and a statement cannot hold `a < b > c`. So there, `name<T>`
// names one instance of a function.
bool Parser::starts_type_arguments() const {
  using enum TokenKind;
  const std::optional<u32> after = scan_type_arguments();
  if (!after) return false;
  if (surrounding_ == Surrounding::Statement && peek(*after).starts_line) return true;
  const TokenKind kind = peek(*after).kind;
  return kind == LeftParen || kind == LeftBrace || kind == Dot || kind == Comma || kind == RightParen ||
         kind == RightBracket || kind == RightBrace || kind == Semicolon;
}

}  // namespace nx::front
