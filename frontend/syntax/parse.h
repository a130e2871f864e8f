// frontend/syntax/parse.h: from a file to its syntax tree.
#pragma once

#include "frontend/syntax/tree.h"
#include "support/diagnostics.h"

namespace nx::front {

// There is always a tree. A statement or declaration that does not parse is an Error node, and is reported.
SyntaxTree parse_file(const SourceFile& file, Names& names, Diagnostics& diagnostics);

}  // namespace nx::front
