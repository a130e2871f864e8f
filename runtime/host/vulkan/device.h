// runtime/host/vulkan/device.h: launches on a Vulkan device that has been chosen.
#pragma once

#include "ir/device/shader.h"
#include "runtime/host/vulkan/context.h"

namespace nx::vulkan {

// `modules` has SPIR-V for each entry point, or one module for all.
std::unique_ptr<Device> make_device(const Module& module, std::vector<EntryPoint> entries,
                                    std::vector<std::string> modules, std::unique_ptr<Context> context);

}  // namespace nx::vulkan
