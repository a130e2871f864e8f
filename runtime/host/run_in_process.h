// runtime/host/run_in_process.h: hands this process over to a loaded program.
#pragma once

#include <span>
#include <string>

#include "ir/device/device.h"
#include "support/diagnostics.h"

namespace nx {

// Calls the runtime's `start`, which is at that address, on a guarded stack of its own. The process ends with the
// program, so this returns only after an error. `device` serves `launch`, and may be null if there is none.
void run_in_process(u64 start, std::span<const std::string> arguments, Device* device, Diagnostics& diagnostics);

}  // namespace nx
