#include "frontend/format/roles.h"

namespace nx::front {
namespace {

Role role_of_own_token(NodeKind kind) {
  switch (kind) {
    case NodeKind::Binary:
    case NodeKind::Cast:
    case NodeKind::Assign: return Role::Infix;
    case NodeKind::Paren:
    case NodeKind::ArrayLiteral:
    case NodeKind::ArrayRepeat: return Role::Group;
    case NodeKind::SliceType:
    case NodeKind::ArrayType: return Role::TypeBracket;
    case NodeKind::StructLiteral: return Role::LiteralBrace;
    default: return Role::Plain;
  }
}

void copy_roles_to_closers(const SyntaxTree& tree, Roles& roles) {
  std::vector<Role> open;
  for (const TokenId token : tree.tokens.ids()) {
    const TokenKind kind = tree.tokens[token].kind;
    if (is_opening_bracket(kind)) open.push_back(roles[token]);
    if (!is_closing_bracket(kind)) continue;
    if (open.back() == Role::TypeBracket || open.back() == Role::LiteralBrace) roles[token] = open.back();
    open.pop_back();
  }
}

bool clings_to_next(TokenKind kind, Role role) {
  using enum TokenKind;
  if (role == Role::Infix) return false;
  if (role == Role::TypeBracket) return true;
  if (kind == LeftBrace) return role == Role::LiteralBrace;
  return kind == LeftParen || kind == LeftBracket || kind == Less || kind == Dot || kind == DotDot ||
         kind == DotDotEqual || kind == At || kind == Tilde || kind == Bang || kind == Minus || kind == Star ||
         kind == Ampersand;
}

bool clings_to_previous(TokenKind kind, Role role) {
  using enum TokenKind;
  if (role == Role::Infix || role == Role::Group) return false;
  if (kind == LeftBracket) return role == Role::Plain;
  if (kind == LeftBrace || kind == RightBrace) return role == Role::LiteralBrace;
  return kind == LeftParen || kind == RightParen || kind == RightBracket || kind == Comma || kind == Semicolon ||
         kind == Colon || kind == Dot || kind == DotDot || kind == DotDotEqual || kind == Question || kind == Less ||
         kind == Greater || kind == ShiftRight || kind == GreaterEqual || kind == ShiftRightEqual;
}

}  // namespace

Roles find_roles(const SyntaxTree& tree) {
  Roles roles;
  roles.resize(tree.tokens.size());
  for (const NodeId node : IdRange<NodeId>{1, tree.nodes.size()}) {
    const Role role = role_of_own_token(tree.kind(node));
    if (role != Role::Plain) roles[tree[node].token] = role;
    if (tree.kind(node) != NodeKind::Block) continue;
    for (const NodeId statement : tree.children(node)) {
      if (tree.kind(statement) == NodeKind::Block) roles[tree[statement].token] = Role::BlockStatement;
    }
  }
  copy_roles_to_closers(tree, roles);
  return roles;
}

bool is_spaced_from_previous(const SyntaxTree& tree, const Roles& roles, TokenId token) {
  using enum TokenKind;
  const TokenId previous(token.index - 1);
  const TokenKind left = tree.tokens[previous].kind;
  const TokenKind right = tree.tokens[token].kind;
  if (left == LeftBrace && right == RightBrace) return false;
  // Without the space, each of these pairs would read as something else.
  const bool is_point = right == Dot || (left != LeftBracket && (right == DotDot || right == DotDotEqual));
  if ((left == Ampersand && right == Ampersand) || (left == Integer && right == Dot)) return true;
  if (is_point && (left == Comma || left == Equal)) return true;
  return !clings_to_next(left, roles[previous]) && !clings_to_previous(right, roles[token]);
}

}  // namespace nx::front
