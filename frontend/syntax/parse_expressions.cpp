// frontend/syntax/parse_expressions.cpp: expressions, by precedence climbing.
#include "frontend/syntax/parser.h"

namespace nx::front {
namespace {

// From 1, the loosest; 0 for what is no binary operator.
u32 precedence(TokenKind kind) {
  using enum TokenKind;
  switch (kind) {
    case OrOr: return 1;
    case AndAnd: return 2;
    case Pipe: return 4;
    case Caret: return 5;
    case Ampersand: return 6;
    case ShiftLeft:
    case ShiftRight: return 7;
    case Plus:
    case Minus: return 8;
    case Star:
    case Slash:
    case Percent: return 9;
    default: return is_comparison(kind) ? 3 : 0;
  }
}

bool spells_name(NodeKind kind) { return kind == NodeKind::Name || kind == NodeKind::Member; }

}  // namespace

NodeId Parser::parse_binary(u32 loosest) {
  NodeId left = parse_operand();
  for (u32 level = precedence(kind_); level >= loosest; level = precedence(kind_)) {
    if (at(TokenKind::Star) && starts_line() && surrounding_ == Surrounding::Statement) break;
    if ((at(TokenKind::Star) || at(TokenKind::Minus)) && starts_line() && surrounding_ == Surrounding::Arm) break;
    const bool compares = is_comparison(kind_);
    const TokenId op = advance();
    left = add_node(NodeKind::Binary, op, {left, parse_binary(level + 1)});
    if (compares && is_comparison(kind_)) {
      fail(here(), kChainedComparison).with_fix("join two comparisons with `&&`, as in `a < b && b < c`");
    }
  }
  return left;
}

NodeId Parser::parse_operand() {
  const u32 sibling_chain = std::exchange(chain_, 0);
  NodeId operand = parse_unary();
  while (at(TokenKind::As)) {
    const TokenId keyword = advance();
    operand = add_node(NodeKind::Cast, keyword, {operand, parse_type_in(true)});
    lengthen_chain();
  }
  chain_ = std::max(chain_, sibling_chain);
  return operand;
}

NodeId Parser::parse_unary() {
  using enum TokenKind;
  if (!at(Minus) && !at(Bang) && !at(Tilde) && !at(Star) && !at(Ampersand)) return parse_postfix();
  const TokenId op = advance();
  // An operator and the parenthesis after it are one level.
  if (at(LeftParen)) return add_node(NodeKind::Unary, op, {parse_postfix()});
  const Nested nested(*this, surrounding_);
  return add_node(NodeKind::Unary, op, {parse_unary()});
}

NodeId Parser::parse_postfix() {
  NodeId expression = parse_primary();
  for (NodeId longer = parse_suffix(expression); longer; longer = parse_suffix(expression)) {
    expression = longer;
    lengthen_chain();
  }
  return expression;
}

// Absent if none follows.
NodeId Parser::parse_suffix(NodeId base) {
  using enum TokenKind;
  if (eat(Dot)) return add_node(NodeKind::Member, expect_name("a field or method"), {base});
  if (starts_line()) return {};
  switch (kind_) {
    case LeftParen: return parse_list(NodeKind::Call, RightParen, &Parser::parse_expression, base);
    case LeftBracket: return parse_index(base);
    case Question: return add_node(NodeKind::Try, advance(), {base});
    case LeftBrace:
      if (!starts_struct_literal(base)) return {};
      return parse_list(NodeKind::StructLiteral, RightBrace, &Parser::parse_field_value, base);
    case Less:
      if (!spells_name(tree_.kind(base)) || !starts_type_arguments()) return {};
      return parse_angle_list(NodeKind::Generic, &Parser::parse_type, base);
    default: return {};
  }
}

void Parser::lengthen_chain() {
  if (++chain_ <= kLongestChain) return;
  chain_ = 0;
  fail(tree_.token_span(last_), kChainTooLong, kLongestChain).with_fix("keep a part of it in a variable");
}

NodeId Parser::parse_primary() {
  using enum TokenKind;
  switch (kind_) {
    case Name: return add_node(NodeKind::Name, advance());
    case Integer:
    case Float:
    case Character:
    case String:
    case True:
    case False:
    case Null: return add_node(NodeKind::Literal, advance());
    case LeftBracket: return parse_array();
    case If: return parse_if_value();
    case Match: {
      const Nested nested(*this, Surrounding::Brackets);
      return parse_match(NodeKind::MatchValue);
    }
    case LeftParen: {
      const Nested nested(*this, Surrounding::Brackets);
      const TokenId opener = advance();
      const NodeId inner = parse_expression();
      if (at(Comma)) fail_expected("`)`", "there are no tuples: use a struct or an array");
      expect_closer(RightParen, opener);
      return add_node(NodeKind::Paren, opener, {inner});
    }
    default: {
      const TokenKind after_dot = at(Dot) ? peek(1).kind : End;
      fail_expected("an expression", after_dot == Integer ? "write a digit before the point"
                                     : after_dot == Name  ? "write the enum's name before the `.`"
                                                          : "");
      return add_node(NodeKind::Error, TokenId(next_));
    }
  }
}

NodeId Parser::parse_index(NodeId base) {
  using enum TokenKind;
  const Nested nested(*this, Surrounding::Brackets);
  const TokenId opener = advance();
  const NodeId start = at(DotDot) ? NodeId() : parse_expression();
  if (at(DotDotEqual)) fail_expected("`..` or `]`", "a slice leaves its end out: write `a[i..j + 1]`");
  const bool is_slice = eat(DotDot);
  const NodeId end = is_slice && !at(RightBracket) ? parse_expression() : NodeId();
  expect_closer(RightBracket, opener);
  return is_slice ? add_node(NodeKind::Slice, opener, {base, start, end})
                  : add_node(NodeKind::Index, opener, {base, start});
}

NodeId Parser::parse_array() {
  using enum TokenKind;
  const Nested nested(*this, Surrounding::Brackets);
  const size_t mark = pending_.size();
  const TokenId opener = advance();
  if (!at(RightBracket)) pending_.push_back(parse_expression());
  const bool repeats = eat(Semicolon);
  if (repeats) pending_.push_back(parse_expression());
  if (!repeats && eat(Comma)) {
    parse_items(opener, RightBracket, &Parser::parse_expression);
  } else {
    expect_closer(RightBracket, opener, !repeats);
  }
  return add_pending(repeats ? NodeKind::ArrayRepeat : NodeKind::ArrayLiteral, opener, mark);
}

bool Parser::starts_struct_literal(NodeId base) {
  using enum TokenKind;
  if (!spells_name(tree_.kind(base)) && tree_.kind(base) != NodeKind::Generic) return false;
  if (surrounding_ != Surrounding::Header) return true;
  const bool starts_label = peek(3).kind == For || peek(3).kind == While;
  const bool has_field = peek(1).kind == Name && peek(2).kind == Colon && !starts_label;
  if (has_field || (peek(1).kind == RightBrace && peek(2).kind == Dot)) {
    fail(tree_.span(base), kStructLiteralInHeader).with_fix("put it in parentheses");
  }
  return false;
}

NodeId Parser::parse_field_value() {
  const TokenId name = expect_name("a field's name");
  if (!eat(TokenKind::Colon)) fail_expected("`:` and the field's value", "write `field: value`");
  return add_node(NodeKind::FieldValue, name, {parse_expression()});
}

NodeId Parser::parse_if_value() {
  const Nested nested(*this, Surrounding::Brackets);
  const size_t mark = pending_.size();
  const TokenId first = advance();
  do {
    pending_.push_back(parse_header(&Parser::parse_condition));
    pending_.push_back(parse_branch_value());
    if (!eat(TokenKind::Else)) fail_expected("`else`", "an `if` that gives a value needs one for each case");
  } while (eat(TokenKind::If));
  pending_.push_back(parse_branch_value());
  return add_pending(NodeKind::IfValue, first, mark);
}

NodeId Parser::parse_branch_value() {
  expect(TokenKind::LeftBrace);
  constexpr std::string_view kAdvice = "a branch that gives a value is one expression";
  if (at(TokenKind::Let) || at(TokenKind::Var) || at(TokenKind::Return)) fail_expected("an expression", kAdvice);
  const NodeId value = parse_expression();
  if (!eat(TokenKind::RightBrace)) fail_expected("`}`", kAdvice);
  return value;
}

}  // namespace nx::front
