// frontend/syntax/documentation.h: how a declaration presents itself in a header, a reference page or an editor.
#pragma once

#include <string>

#include "frontend/syntax/tree.h"

namespace nx::front {

// The `///` lines right above a declaration and its attributes, without their slashes, joined by line breaks.
std::string doc_comment(const SyntaxTree& tree, NodeId declaration);

// The `//` lines with which the file starts, likewise.
std::string file_comment(const SyntaxTree& tree);

// The declaration on one line, without its attributes and its body: "func sum(xs: []const i64) -> i64".
std::string declaration_heading(const SyntaxTree& tree, NodeId declaration);

}  // namespace nx::front
