// regalloc/splitting.h: the scan's judgement: who deserves a register, and where to give one up and ask for one again.
#pragma once

#include "regalloc/variables.h"

namespace nx {

class SplitPolicy {
 public:
  SplitPolicy(const Flow& flow, AllocationEffort effort)
      : flow_(flow), thorough_(effort == AllocationEffort::Thorough) {}

  // What `variable` gains, for each instruction that it occupies a register, by keeping one at `position`.
  u64 benefit(const Variable& variable, Position position) const;
  // Where to leave the register held since `held_from` that is wanted at `position`. No later than that.
  Position eviction_point(const Variable& variable, Position held_from, Position position) const;
  // Where a variable that is without a register from `spilled_from` to `position` should ask again, or `kNever`.
  Position reload_point(const Variable& variable, Position spilled_from, Position position) const;
  // Where to give up a register that is free from `from` until `conflict`. After `from`, no later than `conflict`.
  Position conflict_point(const Variable& variable, Position from, Position conflict) const;
  // Whether a register that is lost at `conflict`, before the next use, still spares the paths that branch off earlier.
  bool pays_without_use(const Variable& variable, Position from, Position conflict) const;

 private:
  Position second_chance(const Variable& variable, Position spilled_from, Position position, Position limit) const;

  const Flow& flow_;
  bool thorough_;
};

// The first mention by an instruction that ends after `position`, if one is near enough to find quickly.
const Mention* next_use(const Variable& variable, Position position);

}  // namespace nx
