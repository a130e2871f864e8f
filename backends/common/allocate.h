// backends/common/allocate.h: the steps between selection and emission, which are the same for every processor.
#pragma once

#include "backends/common/backend.h"
#include "regalloc/allocation.h"
#include "support/arena.h"

namespace nx {

// `name` is the function's, for the report of a failed check.
void allocate_and_lay_out(std::string_view name, const MachineFunction& function, const RegisterFile& registers,
                          const BackendOptions& options, Arena& scratch, Allocation& allocation);

}  // namespace nx
