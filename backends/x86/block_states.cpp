// backends/x86/block_states.cpp: shrink-wrapping, and where `vzeroupper` is needed. Both spread a fact forward from
// the blocks that cause it. Cost: linear.
#include "backends/x86/block_states.h"

#include <optional>

namespace nx::x86 {
namespace {

constexpr u32 kMostPrologues = 3;

bool touches_frame(const MachineFunction& function, const Allocation& allocation, MachineBlockId block) {
  const std::span<const Step> steps = allocation.steps_of(block);
  return allocation.blocks[block].needs_frame || std::any_of(steps.begin(), steps.end(), [&](Step step) {
           return !step.is_edit() && (Allocation::instr(function, step).mode & kTouchesFrame) != 0;
         });
}

// Returns the number of prologues.
u32 wrap_frame(const MachineFunction& function, const Allocation& allocation, BlockStates& states, Arena& arena) {
  ArenaVector<MachineBlockId> pending(arena);
  const auto give_frame = [&](MachineBlockId block) {
    if (!std::exchange(states[block].has_frame, true)) pending.push_back(block);
  };
  for (const MachineBlockId block : allocation.layout) {
    if (touches_frame(function, allocation, block)) give_frame(block);
  }
  while (!pending.empty()) {
    for (const MachineBlockId successor : allocation.successors_of(pending.pop_back())) {
      states[successor].has_framed_predecessor = true;
      give_frame(successor);
    }
  }
  u32 prologues = 0;
  for (const MachineBlockId block : allocation.layout) {
    if (states[block].has_frame) continue;
    for (const MachineBlockId successor : allocation.successors_of(block)) {
      BlockState& state = states[successor];
      if (!state.has_frame || std::exchange(state.builds_frame, true)) continue;
      // Code that falls into such a block would have to jump over its prologue.
      const bool is_join = state.has_framed_predecessor && !state.starts_loop;
      prologues += is_join && !allocation.blocks[successor].cold ? kMostPrologues + 1 : 1;
    }
  }
  return prologues;
}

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

void find_dirty_uppers(const MachineFunction& function, const Allocation& allocation, BlockStates& states,
                       Arena& arena) {
  ArenaVector<MachineBlockId> pending(arena);
  for (const MachineBlockId block : allocation.layout) {
    if (uppers_after(function, allocation, block).value_or(false)) pending.push_back(block);
  }
  while (!pending.empty()) {
    for (const MachineBlockId successor : allocation.successors_of(pending.pop_back())) {
      if (std::exchange(states[successor].has_dirty_uppers, true)) continue;
      if (!uppers_after(function, allocation, successor)) pending.push_back(successor);
    }
  }
}

void find_loop_starts(const Allocation& allocation, BlockStates& states, Arena& arena) {
  SideTable<MachineBlockId, bool> is_passed(arena, allocation.blocks.size(), false);
  for (const MachineBlockId block : allocation.layout) {
    is_passed[block] = true;
    if (allocation.blocks[block].cold) break;
    for (const MachineBlockId successor : allocation.successors_of(block)) {
      states[successor].starts_loop |= is_passed[successor];
    }
  }
}

}  // namespace

BlockStates find_block_states(const MachineCode& machine, const Allocation& allocation, bool wraps, Arena& arena) {
  const MachineFunction& function = machine.function;
  BlockStates states(arena, allocation.blocks.size());
  find_loop_starts(allocation, states, arena);
  if (!wraps || wrap_frame(function, allocation, states, arena) > kMostPrologues) {
    for (const MachineBlockId block : allocation.layout) {
      states[block].has_frame = true;
      states[block].builds_frame = false;
    }
  }
  BlockState& entry = states[allocation.layout[0]];
  entry.builds_frame = entry.has_frame;
  if (machine.has_wide_vectors) find_dirty_uppers(function, allocation, states, arena);
  return states;
}

}  // namespace nx::x86
