// runtime/host/node.h: runs a wasm32-wasi module under Node.js.
#pragma once

#include <span>
#include <string>

#include "backends/wasm/link.h"
#include "support/diagnostics.h"

namespace nx {

// This process becomes Node's, with its stdin, stdout and stderr, and ends with the program's exit status.
// It returns only after an error. `arguments` starts with the program's name.
void run_under_node(const wasm::LinkedModule& module, std::span<const std::string> arguments, Diagnostics& diagnostics);

}  // namespace nx
