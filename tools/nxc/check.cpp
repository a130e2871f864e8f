// tools/nxc/check.cpp: `nxc check`.
#include "driver/files.h"
#include "tools/nxc/command_line.h"

namespace nx {

int command_check(const CommandLine& line) {
  int status = kSuccess;
  Options options = line.options;
  for (const std::string& file : line.files) {
    options.path = file;
    status = std::max(status, with_compilation(options, [](Compilation& compilation) {
                        DiskSources disk;
                        return check_input(compilation, disk, Entry::MainIfAny) ? kSuccess : kInputError;
                      }));
  }
  return status;
}

}  // namespace nx
