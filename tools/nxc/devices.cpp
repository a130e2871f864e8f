// tools/nxc/devices.cpp: `nxc devices`: what `--device` finds on this machine.
#include "driver/devices.h"

#include "driver/outputs.h"
#include "tools/nxc/command_line.h"

namespace nx {

int command_devices(const CommandLine& line) {
  return with_compilation(line.options, [](Compilation& compilation) {
    return write_output("-", list_devices(), FileMode::Plain, compilation.diagnostics) ? kSuccess : kInputError;
  });
}

}  // namespace nx
