// frontend/check/kernel_rules.h: what a kernel or a stage may not do, and what only they may.
//
// Both depend on who calls whom, so they are checked last, over the facts of the bodies. Each error shows a shortest
// chain of calls from the kernel or from the host's entry. Cost: linear.
#pragma once

#include "frontend/check/checker.h"
#include "ir/op.h"

namespace nx::front {

constexpr bool is_for_fragments(Op op) { return op == Op::GpuDpdx || op == Op::GpuDpdy || op == Op::GpuTextureSample; }

constexpr bool is_for_stages(Op op) {
  return is_for_fragments(op) || op == Op::GpuTextureSampleLevel || op == Op::GpuTextureLoad ||
         op == Op::GpuTextureSize;
}

// It also numbers the kernels.
void check_kernel_rules(Checker& checker);
// `entries` are the functions that the host may start in, besides exports and those whose address is taken.
void check_host_rules(Checker& checker, std::span<const InstanceId> entries);

}  // namespace nx::front
