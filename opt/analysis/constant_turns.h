// opt/analysis/constant_turns.h: how often a loop turns, found by running what depends on constants alone.
// Unlike induction.h it needs no rotated loop and no fixed step, but it costs as much as the turns that it tries.
#pragma once

#include "opt/pass.h"

namespace nx {

struct ConstantTurns {
  BlockId exit;     // the one block that leaves the loop
  BlockId outside;  // and where it goes
  u32 turns = 0;    // how many times that block is passed before it leaves
};

// Nothing if the loop has several exits, or its turns are not known or more than `most`.
std::optional<ConstantTurns> find_constant_turns(PassContext& context, LoopId id, u32 most);

}  // namespace nx
