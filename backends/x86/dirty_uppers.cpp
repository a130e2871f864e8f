// backends/x86/dirty_uppers.cpp: spreads forward from each use of a ymm register, as far as the next call. Cost:
// linear.
#include "backends/x86/dirty_uppers.h"

#include <optional>

#include "backends/x86/opcodes.h"

namespace nx::x86 {
namespace {

// Whether the uppers are dirty after the block, if that does not depend on how they were before it.
std::optional<bool> uppers_after(const MachineFunction& function, const Allocation& allocation, MachineBlockId block) {
  const std::span<const Step> steps = allocation.steps_of(block);
  for (auto step = steps.rbegin(); step != steps.rend(); ++step) {
    if (step->is_edit()) {
      if (is_ymm(allocation.edits[step->index()].to)) return true;
      continue;
    }
    const MachineInstr& instr = Allocation::instr(function, *step);
    const std::span<const ValueLoc> locations = allocation.operands_of(instr);
    if (std::any_of(locations.begin(), locations.end(), is_ymm)) return true;
    if (static_cast<Opcode>(instr.opcode) == Opcode::Call) return false;
  }
  return std::nullopt;
}

}  // namespace

SideTable<MachineBlockId, bool> find_dirty_uppers(const MachineFunction& function, const Allocation& allocation,
                                                  Arena& arena) {
  SideTable<MachineBlockId, bool> is_dirty(arena, allocation.blocks.size(), false);
  ArenaVector<MachineBlockId> pending(arena);
  for (const MachineBlockId block : allocation.layout) {
    if (uppers_after(function, allocation, block).value_or(false)) pending.push_back(block);
  }
  while (!pending.empty()) {
    for (const MachineBlockId successor : allocation.successors_of(pending.pop_back())) {
      if (std::exchange(is_dirty[successor], true)) continue;
      if (!uppers_after(function, allocation, successor)) pending.push_back(successor);
    }
  }
  return is_dirty;
}

}  // namespace nx::x86
