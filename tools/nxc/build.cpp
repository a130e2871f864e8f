// tools/nxc/build.cpp: `nxc build`.
#include "driver/files.h"
#include "tools/nxc/command_line.h"

namespace nx {
namespace {

// Text goes to stdout. Any other output gets its source's name, in the current folder.
std::string default_output(const CommandLine& line) {
  const std::string name = line.options.path.substr(line.options.path.rfind('/') + 1);
  const size_t dot = name.rfind('.');
  const std::string stem = dot == 0 ? name : name.substr(0, dot);
  if (line.emit == Emit::Object) return stem + ".o";
  if (line.emit == Emit::Shared) return "lib" + stem + ".so";
  if (line.emit == Emit::Executable) return stem == name ? name + ".out" : stem;
  return "-";
}

}  // namespace

int command_build(const CommandLine& line) {
  const std::string path = line.output.empty() ? default_output(line) : line.output;
  const FileMode mode = line.emit == Emit::Executable ? FileMode::Executable : FileMode::Plain;
  return with_compilation(line.options, [&](Compilation& compilation) {
    DiskSources disk;
    if (!load_for_output(compilation, disk, line.emit)) return kInputError;
    if (!disk.check_not_input(path, compilation.diagnostics)) return kInputError;
    const std::optional<std::string> bytes = build_output(compilation, line.emit);
    return bytes && write_output(path, *bytes, mode, compilation.diagnostics) ? kSuccess : kInputError;
  });
}

}  // namespace nx
