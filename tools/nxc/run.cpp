// tools/nxc/run.cpp: `nxc run`.
#include "driver/files.h"
#include "tools/nxc/command_line.h"

namespace nx {

int command_run(const CommandLine& line) {
  std::vector<std::string> arguments = line.program_arguments;
  arguments.insert(arguments.begin(), line.options.path);
  return with_compilation(line.options, [&](Compilation& compilation) -> std::optional<int> {
    DiskSources disk;
    if (!load_for_run(compilation, disk, line.engine, Entry::Main)) return std::nullopt;
    return run_program(compilation, line.engine, arguments);
  });
}

}  // namespace nx
