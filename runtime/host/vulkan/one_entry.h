// runtime/host/vulkan/one_entry.h: cuts a SPIR-V module down to one entry point. Some drivers optimize all of a module
// for each pipeline, which would make a program's start quadratic in its kernels.
#pragma once

#include <string_view>
#include <vector>

#include "support/integers.h"

namespace nx::vulkan {

// The module must be valid, with one entry point of that name. If there are others, it must have each function before
// those that call it. Cost: linear.
std::vector<u32> keep_one_entry(std::string_view spirv, std::string_view entry);

}  // namespace nx::vulkan
