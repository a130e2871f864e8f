// regalloc/checker.h: proves an allocation right, sharing no code with the allocator.
#pragma once

#include <string>

#include "regalloc/allocation.h"

namespace nx {

// Each gives the first fault that it finds, or an empty string.

// The rules at the top of machine_ir.h. Run it before allocating: the allocator takes them on trust.
std::string check_machine_function(const MachineFunction& function);
// Every operand meets its constraint, and on every path each use finds its value.
std::string check_allocation(const MachineFunction& function, const RegisterFile& registers,
                             const Allocation& allocation);

}  // namespace nx
