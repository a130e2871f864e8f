// frontend/format/format.h: the one style of Nx source.
//
// Line breaks end statements, so the author's stay, as gofmt keeps them. All else follows from the tokens: indentation,
// spaces, blank lines, where `{` and `else` stand, and the column of trailing comments.
#pragma once

#include <optional>
#include <string>

#include "support/diagnostics.h"

namespace nx::front {

// Nothing if the file has syntax errors, which are reported.
std::optional<std::string> format_file(const SourceFile& file, Diagnostics& diagnostics);

}  // namespace nx::front
