// regalloc/variables.h: values that are never live at once and would like the same register, joined into variables.
// The scan cuts each variable into intervals, and each interval has one location.
#pragma once

#include "regalloc/liveness.h"

namespace nx {

struct Variable {
  std::span<LiveRange> ranges;  // in order; none if this one was joined to another
  std::span<Mention> mentions;  // in order
  u32 constant = kNoIndex;      // its place in `MachineFunction::constants`
  u32 partner = kNoIndex;       // a variable that this one is copied from or to
  RegKind kind;
  PhysReg hint = PhysReg::None;

  Position from() const { return ranges.front().from; }
  Position to() const { return ranges.back().to; }
  bool is_constant() const { return constant != kNoIndex; }

  std::span<const LiveRange> ranges_ending_after(Position position) const {
    return {std::partition_point(ranges.begin(), ranges.end(), [=](const LiveRange& r) { return r.to <= position; }),
            ranges.end()};
  }
  // The range that holds `position`, if any.
  const LiveRange* range_at(Position position) const {
    const std::span<const LiveRange> rest = ranges_ending_after(position);
    return !rest.empty() && rest.front().from <= position ? rest.data() : nullptr;
  }
  // The index of the first mention that ends after `position`; the number of mentions if none does.
  u32 next_mention(Position position) const {
    const auto is_over = [=](const Mention& mention) { return mention.end() <= position; };
    return static_cast<u32>(std::partition_point(mentions.begin(), mentions.end(), is_over) - mentions.begin());
  }
};

// Each variable has the index of its first value. May exchange the inputs of commutative instructions in `liveness`.
std::span<Variable> coalesce(const MachineFunction& function, const Flow& flow, Liveness& liveness,
                             AllocationEffort effort, Arena& arena);

}  // namespace nx
