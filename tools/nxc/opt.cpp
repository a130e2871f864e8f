// tools/nxc/opt.cpp: `nxc opt`.
#include "driver/files.h"
#include "tools/nxc/command_line.h"

namespace nx {

int command_opt(const CommandLine& line) {
  const std::string path = line.output.empty() ? "-" : line.output;
  return with_compilation(line.options, [&](Compilation& compilation) {
    DiskSources disk;
    if (!load_input(compilation, disk, Entry::MainIfAny)) return kInputError;
    if (!disk.check_not_input(path, compilation.diagnostics)) return kInputError;
    const std::string text = run_named_passes(compilation, line.passes);
    return write_output(path, text, FileMode::Plain, compilation.diagnostics) ? kSuccess : kInputError;
  });
}

}  // namespace nx
