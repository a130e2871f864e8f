// opt/legalize/legalize.h: leaves only what the back end of the function's target selects; see ir/target/legality.h.
#pragma once

#include "ir/body.h"
#include "ir/module.h"
#include "ir/target/legality.h"
#include "support/arena.h"

namespace nx {

// Thrown for text IR that was written without the part of the runtime that one of its operations needs.
struct MissingRoutine {
  Routine routine;
};

// Returns whether it changed anything. It may add blocks, and calls to the module's memory and `fma` routines.
// Every block must be reachable. Operands must be resolved, and are afterwards.
bool legalize(const Module& module, Body& body, Arena& scratch);

namespace legal {

struct Machine {
  Legality legality;
  FeatureSet features;
  u32 vector_bytes = 0;
};

// The same for any machine, real or not.
bool legalize_for(const Machine& machine, const Module& module, Body& body, Arena& scratch);

}  // namespace legal
}  // namespace nx
