// frontend/syntax/lexer.h: splits a file into tokens and comments. Text that is no token is reported and becomes an
// Invalid one, at which the parser recovers without a second message.
#pragma once

#include "frontend/syntax/tree.h"
#include "support/diagnostics.h"

namespace nx::front {

// Fills in the tokens and comments of `tree`, from its file. A file that is no text is one Invalid token.
void lex_file(SyntaxTree& tree, Names& names, Diagnostics& diagnostics);

}  // namespace nx::front
