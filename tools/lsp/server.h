// tools/lsp/server.h: the language server. It checks programs, and never runs them.
#pragma once

#include <iosfwd>

#include "driver/compilation.h"

namespace nx::lsp {

// Serves one client until it says `exit` or goes away. Gives the exit status that the protocol asks for.
int serve(std::istream& in, std::ostream& out, const Options& options);

}  // namespace nx::lsp
