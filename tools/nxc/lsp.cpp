// tools/nxc/lsp.cpp: `nxc lsp`.
#include <iostream>

#include "driver/files.h"
#include "tools/lsp/server.h"
#include "tools/nxc/command_line.h"

namespace nx {

int command_lsp(const CommandLine& line) {
  const auto read_saved = [](const std::string& path) { return DiskSources().read_file(path); };
  return lsp::serve(std::cin, std::cout, line.options, read_saved);
}

}  // namespace nx
