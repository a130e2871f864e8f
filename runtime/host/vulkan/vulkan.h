// runtime/host/vulkan/vulkan.h: the device `vulkan`, in this process.
#pragma once

#include "runtime/host/compute/opened_device.h"

namespace nx {

// The shader is SPIR-V. It takes the best device that can run every kernel, among those whose name holds the value of
// NX_VULKAN_DEVICE.
OpenedDevice open_vulkan(Shader shader);
// The same, with a module for each entry point in place of the shader's code.
OpenedDevice open_vulkan_modules(Shader shader, std::vector<std::string> modules);

DeviceList list_vulkan_devices();

}  // namespace nx
