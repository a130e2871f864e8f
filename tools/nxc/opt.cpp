// tools/nxc/opt.cpp: `nxc opt`.
#include "driver/files.h"
#include "driver/outputs.h"
#include "tools/nxc/command_line.h"

namespace nx {

int command_opt(const CommandLine& line) {
  const std::string path = line.output.empty() ? "-" : line.output;
  return with_compilation(line.options, [&](Compilation& compilation) {
    DiskSources disk;
    if (!load_input(compilation, disk, Entry::MainIfAny)) return kInputError;
    const Output output{path, run_named_passes(compilation, line.passes)};
    return write_outputs({&output, 1}, disk.paths(), compilation.diagnostics) ? kSuccess : kInputError;
  });
}

}  // namespace nx
