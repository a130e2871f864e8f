#include "backends/common/cpu_backend.h"

#include "backends/common/refine_layout.h"
#include "regalloc/allocator.h"
#include "regalloc/checker.h"
#include "support/check.h"

namespace nx {

FunctionCode CpuBackend::compile(Body& body) {
  scratch_.reset();
  allocate(lay_out_and_select(body), module_.name_of(body.function()));
  const PhaseTimer timer(options_.times, "encode");
  return emit({module_, options_, body, allocation_, scratch_});
}

const MachineFunction& CpuBackend::lay_out_and_select(Body& body) {
  const PhaseTimer timer(options_.times, "select");
  return select(body, lay_out_blocks(body, scratch_));
}

void CpuBackend::allocate(const MachineFunction& function, std::string_view name) {
  const PhaseTimer timer(options_.times, "allocate");
  const auto require_no = [&](const std::string& fault) {
    if (!fault.empty()) internal_error("in the machine code of `{}`: {}", name, fault);
  };
  const RegisterFile registers = register_file();
  const AllocationEffort effort = options_.optimize ? AllocationEffort::Thorough : AllocationEffort::Quick;
  if (options_.verify) require_no(check_machine_function(function));
  allocate_registers(function, registers, effort, scratch_, allocation_);
  if (options_.verify) require_no(check_allocation(function, registers, allocation_));
  if (options_.optimize) refine_layout(function, allocation_, scratch_);
}

}  // namespace nx
