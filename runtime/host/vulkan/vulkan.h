// runtime/host/vulkan/vulkan.h: the devices `vulkan` and `vulkan-glsl`, in this process.
#pragma once

#include "ir/device/shader.h"
#include "support/diagnostics.h"

namespace nx {

// The shader is SPIR-V. It takes the best device that can run every kernel, among those whose name holds the value of
// NX_VULKAN_DEVICE. Null after an error.
std::unique_ptr<Device> open_vulkan(const Module& module, Shader shader, Diagnostics& diagnostics);
// The same for GLSL, which glslangValidator compiles. No other thread may be running.
std::unique_ptr<Device> open_vulkan_glsl(const Module& module, Shader shader, Diagnostics& diagnostics);

// A line for each device, the best first.
std::vector<std::string> list_vulkan_devices();

}  // namespace nx
