// tools/nxc/lsp.cpp: `nxc lsp`.
#include <iostream>

#include "tools/lsp/server.h"
#include "tools/nxc/command_line.h"

namespace nx {

int command_lsp(const CommandLine& line) { return lsp::serve(std::cin, std::cout, line.options); }

}  // namespace nx
