// ir/target/costs.h: roughly what scalar operations cost on each target, for the optimizer's choices.
#pragma once

#include "ir/op.h"
#include "ir/target/target.h"

namespace nx {

// In units of one addition.
struct Costs {
  u32 multiply = 3;
  u32 divide = 20;
  u32 select = 1;
  u32 float_select = 4;
  u32 rotate = 1;
  u32 extreme = 2;           // the least or greatest of two integers
  u32 branch = 5;            // one that is now and then mispredicted
  bool has_and_not = false;  // `and(x, not(y))` is one instruction
  u32 largest_scale = 0;     // an access adds an index times a power of two up to this for nothing
  u32 loop_registers = 0;    // a loop with this many variables is given no more

  u32 of(Op op) const;
};

Costs costs_of(const Target& target);

}  // namespace nx
