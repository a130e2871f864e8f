// regalloc/rewrite.h: writes the stream of instructions and edits that an emitter reads.
#pragma once

#include "regalloc/resolve.h"

namespace nx {

// `result.operands` holds the location of each mention, and ends up with that of each operand.
void rewrite(const MachineFunction& function, const RegisterFile& registers, const Flow& flow, const Liveness& liveness,
             const Assignment& assignment, const Resolution& resolution, Arena& arena, Allocation& result);

}  // namespace nx
