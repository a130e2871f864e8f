// frontend/syntax/parser.h: the recursive-descent parser, which the parse_*.cpp files share.
//
// After a fault it pretends that the file has ended, so every function returns without consuming or reporting more.
// The enclosing block or file then skips the rest of that statement or declaration, and carries on.
#pragma once

#include <initializer_list>
#include <optional>

#include "frontend/messages.h"
#include "frontend/syntax/tree.h"

namespace nx::front {

class Parser {
 public:
  // `tree` has its tokens.
  Parser(SyntaxTree& tree, Diagnostics& diagnostics);
  void parse_root();

 private:
  static constexpr u32 kMostNesting = 256;
  static constexpr u32 kLongestChain = 1024;  // of postfix operators and casts, which also make the tree taller

  // What surrounds an expression decides where it ends.
  enum class Surrounding : u8 {
    Statement,  // a line that starts with `*` is another statement
    Header,     // likewise, and `{` starts the body
    Arm,        // a line that starts with `*` or `-` is another arm, and so is what follows a comma
    Brackets,
  };

  // One level of nesting, for as long as it lives.
  class Nested {
   public:
    Nested(Parser& parser, Surrounding surrounding);
    ~Nested();
    Nested(const Nested&) = delete;
    Nested& operator=(const Nested&) = delete;

   private:
    Parser& parser_;
    Surrounding outer_;
  };

  using ItemParser = NodeId (Parser::*)();

  // parser.cpp: tokens, nodes, lists and recovery.
  bool at(TokenKind kind) const { return kind_ == kind; }
  bool at_name(NameId name) const { return at(TokenKind::Name) && peek(0).value == name.index; }
  bool starts_line() const { return peek(0).starts_line; }
  const Token& peek(u32 ahead) const { return tree_.tokens[TokenId(std::min(next_ + ahead, end_))]; }
  TokenId advance() {
    last_ = TokenId(next_);
    if (!at(TokenKind::End)) kind_ = tree_.tokens[TokenId(++next_)].kind;
    return last_;
  }
  bool eat(TokenKind kind) {
    if (!at(kind)) return false;
    advance();
    return true;
  }
  TokenId expect(TokenKind kind);
  TokenId expect_name(std::string_view what);
  void expect_closer(TokenKind closer, TokenId opener, bool after_item = false);
  bool eat_closing_angle();

  // The node ends at the last token consumed.
  [[gnu::flatten]] NodeId add_node(NodeKind kind, TokenId token, std::initializer_list<NodeId> children = {},
                                   u16 flags = 0) {
    for (const NodeId child : children) tree_.child_ids.push_back(child);
    return tree_.nodes.add(Node{kind, tree_.tokens[token].kind, flags, token, last_, child_count()});
  }
  // Its children are what `pending_` has gained since it had the size `mark`.
  NodeId add_pending(NodeKind kind, TokenId token, size_t mark);
  u32 child_count() const { return static_cast<u32>(tree_.child_ids.size()); }
  // From an opening bracket to `closer`. `first`, if given, becomes the first child.
  NodeId parse_list(NodeKind kind, TokenKind closer, ItemParser parse_item, NodeId first = {});
  void parse_items(TokenId opener, TokenKind closer, ItemParser parse_item);

  template <typename... Arguments>
  Diagnostic& report(Span span, const Message& message, const Arguments&... arguments) {
    return (has_failed_ ? unheard_ : diagnostics_).error(span, message, arguments...);
  }
  template <typename... Arguments>
  Diagnostic& fail(Span span, const Message& message, const Arguments&... arguments) {
    has_failed_ |= at(TokenKind::Invalid);
    Diagnostic& diagnostic = report(span, message, arguments...);
    has_failed_ = true;
    kind_ = TokenKind::End;
    return diagnostic;
  }
  Diagnostic& fail_expected(std::string_view what, std::string_view fix = "");
  Span here() const { return tree_.token_span(TokenId(next_)); }
  u32 indentation(u32 token) const;
  bool starts_declaration() const;
  NodeId parse_or_recover(ItemParser parse_item);
  void skip_failed_item(u32 start);

  // parse_declarations.cpp
  NodeId parse_declaration();
  NodeId parse_attributes();
  NodeId parse_attribute();
  NodeId parse_import();
  NodeId parse_function(NodeId attributes, u16 flags);
  NodeId parse_parameter();
  NodeId parse_type_parameters();
  NodeId parse_record(NodeId attributes);
  NodeId parse_member(bool in_enum);
  NodeId parse_alias();
  NodeId parse_test();
  NodeId parse_name();
  NodeId parse_string();

  // parse_statements.cpp
  NodeId parse_body();
  NodeId parse_block(ItemParser parse_item = &Parser::parse_statement);
  NodeId parse_braces(ItemParser parse_item);
  NodeId parse_statement();
  NodeId parse_simple_statement();
  void expect_statement_end();
  bool at_statement_end() const;
  NodeId parse_binding(NodeId attributes = {}, u16 flags = 0);
  NodeId parse_branches(NodeKind kind, ItemParser parse_item);
  NodeId parse_header(ItemParser parse_item);
  NodeId parse_condition();
  NodeId parse_loop();
  NodeId parse_for();
  NodeId parse_match(NodeKind kind);
  NodeId parse_arm();
  NodeId parse_arm_body();
  NodeId parse_pattern();
  NodeId parse_let_else();
  u16 parse_direction();
  NodeId parse_expression_or_range();
  NodeId parse_return(u16 flags);
  NodeId parse_jump();
  NodeId parse_defer();

  // parse_expressions.cpp
  NodeId parse_expression() { return parse_binary(1); }
  NodeId parse_binary(u32 loosest);
  NodeId parse_operand();
  NodeId parse_unary();
  NodeId parse_postfix();
  NodeId parse_suffix(NodeId base);
  void lengthen_chain();
  NodeId parse_primary();
  NodeId parse_index(NodeId base);
  NodeId parse_array();
  bool starts_struct_literal(NodeId base);
  NodeId parse_field_value();
  NodeId parse_if_value();
  NodeId parse_branch_value();

  // parse_types.cpp
  NodeId parse_type();
  NodeId parse_type_in(bool is_cast);
  NodeId parse_named_type(bool is_cast);
  NodeId parse_angle_list(NodeKind kind, ItemParser parse_item, NodeId first = {});
  // If the next tokens look like `<`, types and `>`: how far ahead the token after them is.
  std::optional<u32> scan_type_arguments() const;
  bool starts_type_arguments() const;

  SyntaxTree& tree_;
  Diagnostics& diagnostics_;
  Diagnostics unheard_;  // takes the messages that follow from an earlier one
  u32 next_ = 0;
  u32 end_;         // the End token
  TokenKind kind_;  // of the next token, or of what is left of it once a `>` has been split off
  TokenId last_{0};
  std::vector<NodeId> pending_;  // the children of the nodes being parsed
  Surrounding surrounding_ = Surrounding::Statement;
  u32 nesting_ = 0;
  u32 open_blocks_ = 0;
  u32 chain_ = 0;  // the most postfix operators and casts on one path of the operand being parsed
  u32 recoveries_ = 0;
  bool has_failed_ = false;
};

}  // namespace nx::front
