// tools/nxc/check.cpp: `nxc check`.
#include "driver/files.h"
#include "tools/nxc/command_line.h"

namespace nx {

int command_check(const CommandLine& line) {
  return for_each_file(line, [](Compilation& compilation) {
    DiskSources disk;
    return check_input(compilation, disk, Entry::MainIfAny);
  });
}

}  // namespace nx
