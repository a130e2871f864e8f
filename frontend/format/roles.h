// frontend/format/roles.h: what each token does, as far as the space around it depends on that.
#pragma once

#include "frontend/syntax/tree.h"

namespace nx::front {

enum class Role : u8 {
  Plain,          // its kind says all; so a `-`, `*` or `&` is a prefix, and a `<` opens type arguments
  Infix,          // a binary operator or `as`
  Group,          // a `(` or `[` that starts an operand
  TypeBracket,    // the `[` and `]` of `[]T` and `[N]T`
  LiteralBrace,   // the `{` and `}` of a struct literal
  BlockStatement  // the `{` of a block that is a statement of its own
};

using Roles = Pool<TokenId, Role>;

Roles find_roles(const SyntaxTree& tree);

// Whether a space stands between a token and the one before it, on one line.
bool is_spaced_from_previous(const SyntaxTree& tree, const Roles& roles, TokenId token);

}  // namespace nx::front
