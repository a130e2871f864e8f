// frontend/check/kernel_rules.h: what a kernel or a stage may not do, and what only they may.
//
// Both depend on who calls whom, so they are checked last, over the facts of the bodies. Each error shows a shortest
// chain of calls from the kernel or from the host's entry. It also numbers the kernels. Cost: linear.
#pragma once

#include "frontend/check/checker.h"

namespace nx::front {

// `host_entries` are the functions that the host may start in, besides exports and those whose address is taken.
void check_kernel_rules(Checker& checker, std::span<const InstanceId> host_entries);

}  // namespace nx::front
