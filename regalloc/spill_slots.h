// regalloc/spill_slots.h: one slot for each variable that is ever without a register, shared where lives do not meet.
#pragma once

#include "regalloc/linear_scan.h"

namespace nx {

// Gives each variable's slot, or `kNoIndex`, and adds the slots to `slots`.
std::span<u32> assign_spill_slots(std::span<const Variable> variables, const Assignment& assignment,
                                  std::vector<RegKind>& slots, Arena& arena);

// Slots that are not in use, by what they can hold.
class FreeSlots {
 public:
  FreeSlots(std::vector<RegKind>& slots, Arena& arena) : slots_(slots), next_(arena), lists_(arena) {}

  // A free slot of that kind, or else a new one.
  u32 take(RegKind kind);
  void release(u32 slot);

 private:
  struct FreeList {
    RegKind kind;
    u32 first;
  };

  u32& first_free(RegKind kind);

  std::vector<RegKind>& slots_;
  ArenaVector<u32> next_;  // for each free slot, the next of its kind
  ArenaVector<FreeList> lists_;
};

}  // namespace nx
