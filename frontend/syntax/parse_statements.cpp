// frontend/syntax/parse_statements.cpp: blocks and statements, and where each ends.
#include "frontend/syntax/parser.h"

namespace nx::front {
namespace {

// The operator of an Assign node, or End if the token assigns nothing.
TokenKind assignment_operator(TokenKind kind) {
  using enum TokenKind;
  switch (kind) {
    case Equal: return Equal;
    case PlusEqual: return Plus;
    case MinusEqual: return Minus;
    case StarEqual: return Star;
    case SlashEqual: return Slash;
    case PercentEqual: return Percent;
    case AmpersandEqual: return Ampersand;
    case PipeEqual: return Pipe;
    case CaretEqual: return Caret;
    case ShiftLeftEqual: return ShiftLeft;
    case ShiftRightEqual: return ShiftRight;
    default: return End;
  }
}

}  // namespace

NodeId Parser::parse_body() {
  const u32 recoveries = recoveries_;
  const NodeId body = parse_braces(&Parser::parse_statement);
  if (recoveries_ != recoveries) tree_.nodes[body].flags |= kHasError;
  return body;
}

NodeId Parser::parse_block(ItemParser parse_item) {
  const Nested nested(*this, Surrounding::Statement);
  return parse_braces(parse_item);
}

NodeId Parser::parse_braces(ItemParser parse_item) {
  using enum TokenKind;
  const u32 recoveries = recoveries_;
  const size_t mark = pending_.size();
  const TokenId opener = expect(LeftBrace);
  const bool holds_statements = parse_item == &Parser::parse_statement;
  ++open_blocks_;
  while (!at(RightBrace) && !at(End) && !(holds_statements && starts_declaration())) {
    if (!eat(Semicolon)) pending_.push_back(parse_or_recover(parse_item));
  }
  --open_blocks_;
  if (!eat(RightBrace)) {
    // A fault inside may well have swallowed the brace.
    if (recoveries_ == recoveries)
      report(tree_.token_span(opener), kUnclosedBrace).with_note(here(), "expected before");
    ++recoveries_;
  }
  return add_pending(NodeKind::Block, opener, mark);
}

NodeId Parser::parse_statement() {
  using enum TokenKind;
  switch (kind_) {
    case LeftBrace: return parse_block();
    case If: return parse_branches(NodeKind::If, &Parser::parse_statement);
    case When: return parse_branches(NodeKind::When, &Parser::parse_statement);
    case While:
    case For: return parse_loop();
    case Match: return parse_match(NodeKind::Match);
    case Defer: return parse_defer();
    case Let:
      if (peek(1).kind == Name && (peek(2).kind == LeftParen || peek(2).kind == Dot)) return parse_let_else();
      break;
    default: break;
  }
  if (at(Name) && peek(1).kind == Colon) {
    const TokenId label = advance();
    advance();
    if (!at(While) && !at(For)) fail_expected("a loop after the label", "a variable starts with `let` or `var`");
    return add_node(NodeKind::Labeled, label, {parse_loop()});
  }
  const NodeId statement = parse_simple_statement();
  expect_statement_end();
  return statement;
}

NodeId Parser::parse_simple_statement() {
  using enum TokenKind;
  if (at(Let) || at(Var) || at(Const)) return parse_binding();
  if (at(Return)) return parse_return(0);
  if (at(Break) || at(Continue)) return parse_jump();
  if (eat(At)) {
    if (!at_name(known_name("tail"))) fail_expected("`tail`, the only attribute of a statement");
    advance();
    return parse_return(kIsTail);
  }
  if (at_name(known_name("_")) && peek(1).kind == Equal) {
    const TokenId blank = advance();
    advance();
    return add_node(NodeKind::Discard, blank, {parse_expression()});
  }
  if (at(Func) || at(Struct) || at(Enum) || at(Import)) {
    fail(here(), kLocalDeclaration, spelling(kind_)).with_fix("move it out of the function, or close the block before");
  }
  const NodeId place = parse_expression();
  const TokenKind op = assignment_operator(kind_);
  if (op == End) return place;
  const TokenId token = advance();
  const NodeId assignment = add_node(NodeKind::Assign, token, {place, parse_expression()});
  tree_.nodes[assignment].op = op;
  return assignment;
}

bool Parser::at_statement_end() const {
  if (surrounding_ == Surrounding::Arm && at(TokenKind::Comma)) return true;
  return starts_line() || at(TokenKind::Semicolon) || at(TokenKind::RightBrace) || at(TokenKind::End);
}

void Parser::expect_statement_end() {
  if (!at_statement_end()) fail_expected("the end of the statement");
}

NodeId Parser::parse_binding(NodeId attributes, u16 flags) {
  using enum TokenKind;
  const NodeKind kind = at(Let) ? NodeKind::Let : at(Var) ? NodeKind::Var : NodeKind::Const;
  advance();
  const TokenId name = expect_name("a name");
  const NodeId type = eat(Colon) ? parse_type() : NodeId();
  if (type && at(LeftBracket) && !starts_line()) fail_expected("`=`", "an array's type is written `[N]T`");
  const NodeId value = eat(Equal) ? parse_expression() : NodeId();
  if (!value && kind != NodeKind::Var) {
    fail_expected("`=` and a value", type ? "for a variable that starts as zero, write `var`" : "");
  } else if (!value && !type) {
    fail_expected("`:` and a type, or `=` and a value");
  }
  return add_node(kind, name, {type, value, attributes}, flags);
}

NodeId Parser::parse_branches(NodeKind kind, ItemParser parse_item) {
  const TokenKind keyword = kind_;
  const TokenId first = advance();
  const size_t mark = pending_.size();
  while (true) {
    pending_.push_back(parse_header(kind == NodeKind::If ? &Parser::parse_condition : &Parser::parse_expression));
    pending_.push_back(parse_block(parse_item));
    if (!eat(TokenKind::Else)) break;
    if (eat(keyword)) continue;
    pending_.push_back(parse_block(parse_item));
    break;
  }
  return add_pending(kind, first, mark);
}

NodeId Parser::parse_header(ItemParser parse_item) {
  const Surrounding outer = std::exchange(surrounding_, Surrounding::Header);
  const NodeId header = (this->*parse_item)();
  surrounding_ = outer;
  return header;
}

NodeId Parser::parse_condition() {
  if (!at(TokenKind::Let)) {
    const NodeId condition = parse_expression();
    if (at(TokenKind::Equal)) fail_expected("`{`", "to compare, write `==`");
    return condition;
  }
  const TokenId keyword = advance();
  const NodeId pattern = parse_pattern();
  expect(TokenKind::Equal);
  return add_node(NodeKind::LetCondition, keyword, {pattern, parse_expression()});
}

NodeId Parser::parse_let_else() {
  const TokenId keyword(next_);
  const NodeId condition = parse_condition();
  if (!eat(TokenKind::Else))
    fail_expected("`else`", "say what happens where the pattern does not fit: `else { return }`");
  return add_node(NodeKind::LetElse, keyword, {condition, parse_block()});
}

NodeId Parser::parse_loop() {
  if (at(TokenKind::For)) return parse_for();
  const TokenId keyword = advance();
  const NodeId condition = parse_header(&Parser::parse_condition);
  return add_node(NodeKind::While, keyword, {condition, parse_block()});
}

NodeId Parser::parse_for() {
  const TokenId keyword = advance();
  if (at(TokenKind::LeftParen)) fail_expected("a name", "write `for i in 0..n` or `for x in items`");
  NodeId index;
  const auto parse_variable = [&] {
    if (!at(TokenKind::Ampersand)) return parse_name();
    const TokenId ampersand = advance();
    return add_node(NodeKind::Unary, ampersand, {parse_name()});
  };
  NodeId element = parse_variable();
  if (tree_.kind(element) == NodeKind::Name && eat(TokenKind::Comma)) index = std::exchange(element, parse_variable());
  expect(TokenKind::In);
  const NodeId subject = parse_header(&Parser::parse_expression_or_range);
  if (tree_.kind(subject) != NodeKind::Range) {
    const u16 flags = parse_direction();
    return add_node(NodeKind::ForEach, keyword, {index, element, subject, parse_block()}, flags);
  }
  if (index || tree_.kind(element) != NodeKind::Name)
    fail(tree_.span(element), kTwoRangeVariables).with_fix("write `for i in ...`");
  NodeId step;
  if (at_name(known_name("step"))) {
    advance();
    step = parse_header(&Parser::parse_expression);
  }
  const u16 flags = parse_direction();
  return add_node(NodeKind::ForRange, keyword, {element, subject, step, parse_block()}, flags);
}

u16 Parser::parse_direction() {
  if (!at_name(known_name("reverse"))) return 0;
  advance();
  return kIsReversed;
}

NodeId Parser::parse_match(NodeKind kind) {
  const TokenId keyword = advance();
  const size_t mark = pending_.size();
  pending_.push_back(parse_header(&Parser::parse_expression));
  const TokenId opener = expect(TokenKind::LeftBrace);
  while (!at(TokenKind::RightBrace) && !at(TokenKind::End)) {
    pending_.push_back(parse_arm());
    if (!eat(TokenKind::Comma)) eat(TokenKind::Semicolon);
  }
  expect_closer(TokenKind::RightBrace, opener);
  return add_pending(kind, keyword, mark);
}

NodeId Parser::parse_arm() {
  const size_t mark = pending_.size();
  do {
    pending_.push_back(parse_header(&Parser::parse_pattern));
  } while (eat(TokenKind::Comma) && !at(TokenKind::FatArrow));
  const bool has_guard = eat(TokenKind::If);
  if (has_guard) pending_.push_back(parse_header(&Parser::parse_expression));
  if (at(TokenKind::Pipe)) fail_expected("`=>`", "separate patterns with commas");
  const TokenId arrow = expect(TokenKind::FatArrow);
  pending_.push_back(parse_arm_body());
  const NodeId arm = add_pending(NodeKind::Arm, arrow, mark);
  if (has_guard) tree_.nodes[arm].flags = kHasGuard;
  return arm;
}

NodeId Parser::parse_arm_body() {
  using enum TokenKind;
  if (at(LeftBrace)) return parse_block();
  if (at(Let) || at(Var) || at(Const)) fail_expected("`{`");
  const Surrounding outer = std::exchange(surrounding_, Surrounding::Arm);
  const NodeId body = parse_simple_statement();
  if (!at_statement_end()) fail_expected("`,` or the end of the line");
  surrounding_ = outer;
  return body;
}

// Patterns are spelled as expressions are, but a payload may hold a range.
NodeId Parser::parse_pattern() {
  u32 ahead = 0;
  while (peek(ahead).kind == TokenKind::Name && peek(ahead + 1).kind == TokenKind::Dot && ahead < 4) ahead += 2;
  if (!at(TokenKind::Name) || peek(ahead).kind != TokenKind::Name || peek(ahead + 1).kind != TokenKind::LeftParen)
    return parse_expression_or_range();
  NodeId variant = parse_name();
  while (eat(TokenKind::Dot)) variant = add_node(NodeKind::Member, advance(), {variant});
  return parse_list(NodeKind::Call, TokenKind::RightParen, &Parser::parse_pattern, variant);
}

NodeId Parser::parse_expression_or_range() {
  const NodeId low = parse_expression();
  if (!at(TokenKind::DotDot) && !at(TokenKind::DotDotEqual)) return low;
  const TokenId dots = advance();
  return add_node(NodeKind::Range, dots, {low, parse_expression()});
}

NodeId Parser::parse_return(u16 flags) {
  const TokenId keyword = expect(TokenKind::Return);
  return add_node(NodeKind::Return, keyword, {at_statement_end() ? NodeId() : parse_expression()}, flags);
}

NodeId Parser::parse_jump() {
  const NodeKind kind = at(TokenKind::Break) ? NodeKind::Break : NodeKind::Continue;
  const TokenId keyword = advance();
  return add_node(kind, keyword, {at_statement_end() ? NodeId() : parse_name()});
}

NodeId Parser::parse_defer() {
  const TokenId keyword = advance();
  if (at(TokenKind::LeftBrace)) return add_node(NodeKind::Defer, keyword, {parse_block()});
  const Nested nested(*this, Surrounding::Statement);
  return add_node(NodeKind::Defer, keyword, {parse_statement()});
}

}  // namespace nx::front
