// tools/lsp/server.h: the language server. It checks programs, and never runs them.
#pragma once

#include <iosfwd>

#include "driver/compilation.h"

namespace nx::lsp {

// Reads a file that the editor does not have open.
using FileReader = std::function<FileContents(const std::string& path)>;

// Serves one client until it says `exit` or goes away. Gives the exit status that the protocol asks for.
int serve(std::istream& in, std::ostream& out, const Options& options, const FileReader& read_saved);

}  // namespace nx::lsp
