// regalloc/spill_slots.cpp: a second linear scan, over slots. A variable keeps its slot from its first position to its
// last, holes included, so that a value once stored never has to be stored again. Cost: n log n in spilled variables.
#include "regalloc/spill_slots.h"

#include "regalloc/position_queue.h"

namespace nx {
namespace {

bool is_ever_spilled(const Assignment& assignment, u32 variable) {
  for (u32 index = assignment.last_interval[variable]; index != kNoIndex;
       index = assignment.intervals[index].previous) {
    if (assignment.intervals[index].reg == PhysReg::None) return true;
  }
  return false;
}

}  // namespace

u32& FreeSlots::first_free(RegKind kind) {
  for (FreeList& list : lists_) {
    if (list.kind == kind) return list.first;
  }
  lists_.push_back({kind, kNoIndex});
  return lists_.back().first;
}

u32 FreeSlots::take(RegKind kind) {
  u32& first = first_free(kind);
  if (first != kNoIndex) return std::exchange(first, next_[first]);
  slots_.push_back(kind);
  return static_cast<u32>(slots_.size() - 1);
}

void FreeSlots::release(u32 slot) {
  while (next_.size() <= slot) next_.push_back(kNoIndex);
  next_[slot] = std::exchange(first_free(slots_[slot]), slot);
}

std::span<u32> assign_spill_slots(std::span<const Variable> variables, const Assignment& assignment,
                                  std::vector<RegKind>& slots, Arena& arena) {
  const std::span<u32> slot_of = arena.array<u32>(variables.size(), kNoIndex);
  PositionQueue starting(arena);
  for (u32 index = 0; index < variables.size(); ++index) {
    if (is_ever_spilled(assignment, index) && !variables[index].is_constant())
      starting.push(variables[index].from(), index);
  }
  PositionQueue ending(arena);
  FreeSlots free_slots(slots, arena);
  while (starting.earliest() != kNever) {
    const auto [from, index] = starting.pop();
    while (ending.earliest() <= from) free_slots.release(ending.pop().item);
    slot_of[index] = free_slots.take(variables[index].kind);
    ending.push(variables[index].to(), slot_of[index]);
  }
  return slot_of;
}

}  // namespace nx
