// regalloc/linear_scan.h: cuts variables into intervals, and gives each interval a register or none.
#pragma once

#include "regalloc/variables.h"

namespace nx {

// It lasts until the variable's next interval starts. One that starts after the moment `kUse`, and not at a
// definition, has no register.
struct Interval {
  Position from = 0;
  u32 previous = kNoIndex;
  PhysReg reg = PhysReg::None;
};

struct Assignment {
  std::span<Interval> intervals;
  std::span<u32> last_interval;  // of each variable; `kNoIndex` for one without ranges
  Occupancy taken;               // by intervals, clobbers and fixed operands
  RegSet cheap;                  // the registers on offer that need no saving, or are saved anyway
};

Assignment linear_scan(const Flow& flow, const Liveness& liveness, std::span<const Variable> variables,
                       const RegisterFile& registers, AllocationEffort effort, Arena& arena);

}  // namespace nx
