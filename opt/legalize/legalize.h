// opt/legalize/legalize.h: leaves only what the back end of the function's target selects; see ir/target/legality.h.
#pragma once

#include "ir/body.h"
#include "ir/module.h"
#include "support/arena.h"

namespace nx {

// Returns whether it changed anything. It may add blocks, and calls to the module's memory and `fma` routines.
// Operands must be resolved, and are afterwards.
bool legalize(const Module& module, Body& body, Arena& scratch);

}  // namespace nx
