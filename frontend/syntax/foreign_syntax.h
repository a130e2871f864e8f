// frontend/syntax/foreign_syntax.h: recognises the habits of other languages where parsing fails.
#pragma once

#include "frontend/syntax/tree.h"

namespace nx::front {

// How Nx says it, if the tokens around `unexpected` are such a habit. Otherwise empty.
std::string_view advice_on_foreign_syntax(const SyntaxTree& tree, TokenId unexpected);

}  // namespace nx::front
