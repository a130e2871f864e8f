// frontend/syntax/parser.cpp: the parser's tools: tokens, lists, nesting, and recovery from faults.
#include "frontend/syntax/parser.h"

#include "frontend/syntax/foreign_syntax.h"
#include "frontend/syntax/lexer.h"
#include "frontend/syntax/parse.h"

namespace nx::front {
namespace {

struct OpenBrackets {
  u32 braces = 0;
  u32 others = 0;

  void count(TokenKind kind) {
    using enum TokenKind;
    if (kind == LeftBrace) ++braces;
    if (kind == RightBrace && braces > 0) --braces;
    if (kind == LeftParen || kind == LeftBracket) ++others;
    if ((kind == RightParen || kind == RightBracket) && others > 0) --others;
  }
};

bool can_start_item(TokenKind kind) {
  using enum TokenKind;
  const bool is_keyword = static_cast<u32>(kind) < kKeywordCount;
  return (is_keyword && kind != Else && kind != As) || kind == Name || kind == Star || kind == At;
}

}  // namespace

SyntaxTree parse_file(const SourceFile& file, Names& names, Diagnostics& diagnostics) {
  SyntaxTree tree{.file = &file, .names = &names};
  lex_file(tree, names, diagnostics);
  Parser(tree, diagnostics).parse_root();
  return tree;
}

Parser::Parser(SyntaxTree& tree, Diagnostics& diagnostics)
    : tree_(tree), diagnostics_(diagnostics), end_(tree.tokens.size() - 1), kind_(peek(0).kind) {
  tree_.nodes.reserve(tree.tokens.size() + 2);
  tree_.child_ids.reserve(tree.tokens.size());
  add_node(NodeKind::Error, last_);
}

void Parser::parse_root() {
  while (!at(TokenKind::End)) {
    if (!eat(TokenKind::Semicolon)) pending_.push_back(parse_or_recover(&Parser::parse_declaration));
  }
  add_pending(NodeKind::File, TokenId(0), 0);
}

Parser::Nested::Nested(Parser& parser, Surrounding surrounding)
    : parser_(parser), outer_(std::exchange(parser.surrounding_, surrounding)) {
  if (++parser.nesting_ <= kMostNesting) return;
  parser.fail(parser.here(), kNestedTooDeep, kMostNesting).with_fix("move a part into a variable or a function");
}

Parser::Nested::~Nested() {
  --parser_.nesting_;
  parser_.surrounding_ = outer_;
}

TokenId Parser::expect(TokenKind kind) {
  if (!at(kind)) fail_expected(fmt::format("`{}`", spelling(kind)));
  return advance();
}

TokenId Parser::expect_name(std::string_view what) {
  if (!at(TokenKind::Name)) {
    const bool is_keyword = static_cast<u32>(kind_) < kKeywordCount && !starts_line();
    fail_expected(what, is_keyword ? "that is a keyword: choose another name" : "");
  }
  return advance();
}

void Parser::expect_closer(TokenKind closer, TokenId opener, bool after_item) {
  if (eat(closer)) return;
  const Span opening = tree_.token_span(opener);
  fail_expected(fmt::format("{}`{}`", after_item ? "`,` or " : "", spelling(closer)))
      .with_note(opening, fmt::format("the `{}` is here", tree_.text(opening)));
}

// The first character of `>>`, `>=` or `>>=` may close a list of types.
bool Parser::eat_closing_angle() {
  using enum TokenKind;
  if (!at(ShiftRight) && !at(GreaterEqual) && !at(ShiftRightEqual)) return eat(Greater);
  kind_ = at(ShiftRight) ? Greater : at(GreaterEqual) ? Equal : GreaterEqual;
  last_ = TokenId(next_);
  return true;
}

NodeId Parser::add_pending(NodeKind kind, TokenId token, size_t mark) {
  for (size_t at = mark; at < pending_.size(); ++at) tree_.child_ids.push_back(pending_[at]);
  pending_.resize(mark);
  return add_node(kind, token);
}

NodeId Parser::parse_list(NodeKind kind, TokenKind closer, ItemParser parse_item, NodeId first) {
  const size_t mark = pending_.size();
  if (first) pending_.push_back(first);
  const Nested nested(*this, Surrounding::Brackets);
  const TokenId opener = advance();
  parse_items(opener, closer, parse_item);
  return add_pending(kind, opener, mark);
}

void Parser::parse_items(TokenId opener, TokenKind closer, ItemParser parse_item) {
  while (!at(closer) && !at(TokenKind::End)) {
    pending_.push_back((this->*parse_item)());
    const bool line_separates = closer == TokenKind::RightBrace && at(TokenKind::Name) && starts_line();
    if (!eat(TokenKind::Comma) && !line_separates) break;
  }
  expect_closer(closer, opener, true);
}

Diagnostic& Parser::fail_expected(std::string_view what, std::string_view fix) {
  const TokenKind found = peek(0).kind;
  const bool is_described = found == TokenKind::End || found == TokenKind::String;
  const std::string words = is_described ? std::string(spelling(found)) : fmt::format("`{}`", tree_.text(here()));
  Span place = here();
  if (starts_line() && last_.index != next_) {
    // What is missing belongs at the end of the line before.
    place = tree_.token_span(last_);
    place.begin = place.end;
  } else if (const std::string_view advice = advice_on_foreign_syntax(tree_, TokenId(next_)); !advice.empty()) {
    fix = advice;
  }
  return fail(place, kExpected, what, words).with_fix(std::string(fix));
}

u32 Parser::indentation(u32 token) const {
  const u32 offset = tree_.tokens[TokenId(token)].offset;
  return tree_.file->locate(offset).column;
}

// Whether the next line can only be a declaration, so that a block that is still open lacks its `}`.
bool Parser::starts_declaration() const {
  using enum TokenKind;
  const bool is_function = at(Func) && peek(1).kind == Name;
  return (is_function || at(Struct) || at(Enum) || at(Import) || at(Extern) || at(Export)) && starts_line() &&
         indentation(next_) == 1;
}

NodeId Parser::parse_or_recover(ItemParser parse_item) {
  const u32 start = next_;
  const NodeId item = (this->*parse_item)();
  if (!has_failed_) return item;
  has_failed_ = false;
  ++recoveries_;
  unheard_ = {};
  kind_ = peek(0).kind;
  skip_failed_item(start);
  return add_node(NodeKind::Error, TokenId(start), {item});
}

// Brackets show where the item ends; where one was left open, the indentation does.
void Parser::skip_failed_item(u32 start) {
  OpenBrackets open;
  for (u32 token = start; token < next_; ++token) open.count(tree_.tokens[TokenId(token)].kind);
  if (next_ == start) open.count(tree_.tokens[advance()].kind);
  const u32 outer_indentation = indentation(start);
  const bool is_in_block = open_blocks_ > 0;
  for (; !at(TokenKind::End) && !starts_declaration(); open.count(tree_.tokens[advance()].kind)) {
    if (open.braces > 0) continue;
    if (is_in_block && (at(TokenKind::RightBrace) || (at(TokenKind::Semicolon) && open.others == 0))) return;
    if (starts_line() && can_start_item(kind_) && indentation(next_) <= outer_indentation) return;
  }
}

}  // namespace nx::front
