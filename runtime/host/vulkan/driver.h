// runtime/host/vulkan/driver.h: runs kernels on a Vulkan device that has been chosen.
#pragma once

#include "runtime/host/compute/driver.h"
#include "runtime/host/vulkan/api.h"

namespace nx::vulkan {

// `modules` has SPIR-V for each entry point, or one module for all. The driver's `finish` tells if it could not start.
std::unique_ptr<compute::Driver> make_driver(Adapter adapter, const Shader& shader, std::vector<std::string> modules);

}  // namespace nx::vulkan
