// ir/device/layouts.h: describes a GPU module's kernels to a device.
#pragma once

#include "ir/device/device.h"
#include "ir/module.h"

namespace nx {

std::vector<KernelLayout> kernel_layouts(const Module& module);

}  // namespace nx
