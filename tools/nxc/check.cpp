// tools/nxc/check.cpp: `nxc check`.
#include "driver/files.h"
#include "driver/shaders.h"
#include "tools/nxc/command_line.h"

namespace nx {

int command_check(const CommandLine& line) {
  return for_each_file(line, [](Compilation& compilation) {
    DiskSources disk;
    const std::string& language = compilation.options.gpu_language;
    if (language.empty()) return check_input(compilation, disk, Entry::MainIfAny);
    // What a GPU language cannot express shows only once the kernels are written in it.
    return load_for_output(compilation, disk, Emit::Executable) &&
           build_shader(compilation, *compilation.bodies, language).has_value();
  });
}

}  // namespace nx
