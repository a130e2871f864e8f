// ir/device/reference_device.h: the interpreter's GPU, which says what a kernel means.
//
// It checks every access, and reports a barrier or subgroup operation that a thread misses, and every data race that
// the run contains. Blocks run one after another, so a run depends on nothing but the kernel and its arguments.
#pragma once

#include <memory>

#include "ir/device/device.h"
#include "ir/module.h"

namespace nx {

inline constexpr u32 kFewestLanes = 4, kMostLanes = 64;

// `kernels` must outlive the device. `lanes` is a power of two within the limits above.
std::unique_ptr<Device> make_reference_device(const BodyProvider& kernels, u32 lanes);

}  // namespace nx
