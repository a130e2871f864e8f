// regalloc/allocator.cpp: the allocator's passes, in order.
#include "regalloc/allocator.h"

#include "regalloc/rewrite.h"
#include "regalloc/spill_slots.h"

namespace nx {
namespace {

void reset_allocation(const MachineFunction& function, Allocation& result) {
  result.blocks.assign(function.blocks.size(), {});
  result.layout.clear();
  result.steps.clear();
  result.successors.clear();
  result.edits.clear();
  result.slots.clear();
  result.used_callee_saved = {};
  // Every entry that is read has been written, so those of earlier functions need not be cleared.
  const size_t location_count = function.operands.size() + function.params.size();
  if (result.operands.size() < location_count) result.operands.resize(location_count);
}

}  // namespace

void allocate_registers(const MachineFunction& function, const RegisterFile& registers, AllocationEffort effort,
                        Arena& scratch, Allocation& result) {
  reset_allocation(function, result);
  const std::span<ValueLoc> locations(result.operands.data(), function.operands.size() + function.params.size());
  const u32 class_count = registers.order.back().empty() ? kRegClassCount - 1 : kRegClassCount;

  const Flow flow = analyze_flow(function, effort, scratch);
  Liveness liveness = analyze_liveness(function, flow, class_count, effort, locations, scratch);
  const std::span<const Variable> variables = coalesce(function, flow, liveness, effort, scratch);
  const Assignment assignment = linear_scan(flow, liveness, variables, registers, effort, scratch);
  const std::span<const u32> slot_of = assign_spill_slots(variables, assignment, result.slots, scratch);
  const Resolution resolution =
      resolve_intervals(function, flow, liveness, variables, assignment, slot_of, locations, scratch);
  rewrite(function, registers, flow, liveness, assignment, resolution, scratch, result);
}

}  // namespace nx
