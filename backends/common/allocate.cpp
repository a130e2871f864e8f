#include "backends/common/allocate.h"

#include "backends/common/refine_layout.h"
#include "regalloc/allocator.h"
#include "regalloc/checker.h"
#include "support/check.h"

namespace nx {

void allocate_and_lay_out(std::string_view name, const MachineFunction& function, const RegisterFile& registers,
                          const BackendOptions& options, Arena& scratch, Allocation& allocation) {
  const PhaseTimer timer(options.times, "allocate");
  const auto require_no = [&](const std::string& fault) {
    if (!fault.empty()) internal_error("in the machine code of `{}`: {}", name, fault);
  };
  const AllocationEffort effort = options.optimize ? AllocationEffort::Thorough : AllocationEffort::Quick;
  if (options.verify) require_no(check_machine_function(function));
  allocate_registers(function, registers, effort, scratch, allocation);
  if (options.verify) require_no(check_allocation(function, registers, allocation));
  if (options.optimize) refine_layout(function, allocation, scratch);
}

}  // namespace nx
