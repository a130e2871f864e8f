// frontend/syntax/parse_declarations.cpp: what stands at the top level of a file, and in a struct or enum.
#include "frontend/syntax/parser.h"

namespace nx::front {

NodeId Parser::parse_declaration() {
  using enum TokenKind;
  const NodeId attributes = parse_attributes();
  const u16 flags = eat(Extern) ? kIsExtern : eat(Export) ? kIsExport : 0;
  if (at(Func)) return parse_function(attributes, flags);
  NodeId declaration;
  if (at(Var)) {
    declaration = parse_binding(attributes, flags);
  } else if (flags != 0) {
    fail_expected("`func` or `var`");
  } else if (at(Struct) || at(Enum)) {
    return parse_record(attributes);
  } else if (at(Const)) {
    declaration = parse_binding(attributes);
  } else if (attributes) {
    fail_expected("a function, global or struct after the attribute");
  } else if (at(When)) {
    return parse_branches(NodeKind::When, &Parser::parse_declaration);
  } else if (at_name(known_name("test"))) {
    return parse_test();
  } else if (at(Import)) {
    declaration = parse_import();
  } else if (at_name(known_name("type"))) {
    declaration = parse_alias();
  } else {
    const std::string_view fix = at(Let)          ? "at the top level, write `const` or `var`"
                                 : at(RightBrace) ? "remove it: no `{` is open here"
                                                  : "a function starts with `func`, and statements belong inside one";
    fail(here(), kExpectedDeclaration, tree_.text(here())).with_fix(std::string(fix));
  }
  expect_statement_end();
  return declaration;
}

NodeId Parser::parse_attributes() {
  if (!at(TokenKind::At)) return {};
  const TokenId first(next_);
  const size_t mark = pending_.size();
  while (eat(TokenKind::At)) pending_.push_back(parse_attribute());
  return add_pending(NodeKind::List, first, mark);
}

NodeId Parser::parse_attribute() {
  const TokenId name = expect_name("the name of an attribute");
  const size_t mark = pending_.size();
  if (at(TokenKind::LeftParen)) parse_items(advance(), TokenKind::RightParen, &Parser::parse_expression);
  return add_pending(NodeKind::Attribute, name, mark);
}

NodeId Parser::parse_import() {
  const TokenId keyword = advance();
  const NodeId path = parse_string();
  const NodeId alias = eat(TokenKind::As) ? parse_name() : NodeId();
  return add_node(NodeKind::Import, keyword, {path, alias});
}

NodeId Parser::parse_function(NodeId attributes, u16 flags) {
  using enum TokenKind;
  advance();
  const TokenId name = expect_name("the function's name");
  const NodeId type_parameters = parse_type_parameters();
  const size_t mark = pending_.size();
  const TokenId opener = expect(LeftParen);
  while (!at(RightParen) && !at(End) && (flags & kIsVariadic) == 0) {
    if (at(Ellipsis) && (flags & kIsExtern) == 0) fail(here(), kVariadicDefinition);
    if (eat(Ellipsis)) {
      flags |= kIsVariadic;
    } else {
      pending_.push_back(parse_parameter());
    }
    if (!eat(Comma)) break;
  }
  expect_closer(RightParen, opener, (flags & kIsVariadic) == 0);
  const NodeId parameters = add_pending(NodeKind::List, opener, mark);
  const NodeId result = eat(Arrow) ? parse_type() : NodeId();
  NodeId body;
  if ((flags & kIsExtern) == 0) {
    body = parse_body();
  } else if (at(LeftBrace)) {
    fail(here(), kExternBody).with_fix("to define a function that C can call, write `export`");
  } else {
    expect_statement_end();
  }
  return add_node(NodeKind::Function, name, {attributes, type_parameters, parameters, result, body}, flags);
}

NodeId Parser::parse_parameter() {
  const TokenId name = expect_name("a parameter");
  if (!eat(TokenKind::Colon)) fail_expected("`:` and the parameter's type", "write `name: Type`");
  return add_node(NodeKind::Parameter, name, {parse_type()});
}

NodeId Parser::parse_type_parameters() {
  return at(TokenKind::Less) ? parse_angle_list(NodeKind::List, &Parser::parse_name) : NodeId();
}

NodeId Parser::parse_record(NodeId attributes) {
  using enum TokenKind;
  const bool is_enum = at(Enum);
  advance();
  const TokenId name = expect_name("the type's name");
  const NodeId type_parameters = parse_type_parameters();
  const NodeId tag_type = is_enum && eat(Colon) ? parse_type() : NodeId();
  const size_t mark = pending_.size();
  const TokenId opener = expect(LeftBrace);
  while (!at(RightBrace) && !at(End)) {
    const NodeId member = parse_member(is_enum);
    pending_.push_back(member);
    const bool is_separated = eat(Comma) || eat(Semicolon) || starts_line();
    if (!is_separated && tree_.kind(member) != NodeKind::Function) break;
  }
  expect_closer(RightBrace, opener, true);
  const NodeId members = add_pending(NodeKind::List, opener, mark);
  return add_node(is_enum ? NodeKind::Enum : NodeKind::Struct, name, {attributes, type_parameters, tag_type, members});
}

NodeId Parser::parse_member(bool in_enum) {
  using enum TokenKind;
  if (at(At) || at(Func)) {
    const NodeId attributes = parse_attributes();
    if (!at(Func)) fail_expected("a function after the attribute");
    return parse_function(attributes, 0);
  }
  const TokenId name = expect_name(in_enum ? "a variant, a function or `}`" : "a field, a function or `}`");
  if (!in_enum) {
    if (!eat(Colon)) fail_expected("`:` and the field's type", "write `name: Type`");
    const NodeId type = parse_type();
    if (at(Equal)) fail_expected("`,` or `}`", "a field has no default: whatever a literal leaves out is zero");
    return add_node(NodeKind::Field, name, {type});
  }
  const NodeId payload = at(LeftParen) ? parse_list(NodeKind::List, RightParen, &Parser::parse_type) : NodeId();
  const NodeId number = eat(Equal) ? parse_expression() : NodeId();
  return add_node(NodeKind::Variant, name, {payload, number});
}

NodeId Parser::parse_alias() {
  advance();
  const TokenId name = expect_name("the type's name");
  expect(TokenKind::Equal);
  return add_node(NodeKind::Alias, name, {parse_type()});
}

NodeId Parser::parse_test() {
  const TokenId keyword = advance();
  const NodeId name = parse_string();
  return add_node(NodeKind::Test, keyword, {name, parse_body()});
}

NodeId Parser::parse_name() { return add_node(NodeKind::Name, expect_name("a name")); }

NodeId Parser::parse_string() {
  if (!at(TokenKind::String)) fail_expected("a string in double quotes");
  return add_node(NodeKind::Literal, advance());
}

}  // namespace nx::front
