// regalloc/resolve.h: gives every mention its location, and finds the moves that connect each variable's intervals.
#pragma once

#include "regalloc/linear_scan.h"

namespace nx {

// Moves in lists, one for each place where a set of them happens at once.
struct Resolution {
  struct Move {
    Edit edit;
    u32 next = kNoIndex;
  };

  // Ahead of each instruction: first the stores of what has just been defined, then the moves between intervals.
  static constexpr u32 stores_before(u32 instr) { return 2 * instr; }
  static constexpr u32 moves_before(u32 instr) { return 2 * instr + 1; }
  static u32 moves_on_edge(const Flow& flow, u32 edge) { return 2 * flow.instr_count() + edge; }

  std::span<u32> first_move;  // by place
  std::span<Move> moves;
  std::span<u32> stored_in;  // for each value, the slot that holds it throughout its life, or `kNoIndex`
};

Resolution resolve_intervals(const MachineFunction& function, const Flow& flow, const Liveness& liveness,
                             std::span<const Variable> variables, const Assignment& assignment,
                             std::span<const u32> slot_of, std::span<ValueLoc> locations, Arena& arena);

}  // namespace nx
