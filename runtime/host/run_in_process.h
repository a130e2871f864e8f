// runtime/host/run_in_process.h: hands this process over to a loaded program.
#pragma once

#include <span>
#include <string>

#include "runtime/host/compute/launcher.h"
#include "support/diagnostics.h"

namespace nx {

// Calls the runtime's `start`, which is at that address, on a guarded stack of its own. The process ends with the
// program, so this returns only after an error. `launcher` is null if the program does not launch.
void run_in_process(u64 start, std::span<const std::string> arguments, Launcher* launcher, Diagnostics& diagnostics);

}  // namespace nx
