// runtime/host/glslang.h: the device `vulkan-glsl`: GLSL becomes SPIR-V by Khronos's compiler, and runs on Vulkan.
#pragma once

#include "runtime/host/compute/opened_device.h"

namespace nx {

// No other thread may be running.
OpenedDevice open_vulkan_glsl(Shader shader);

DeviceList list_vulkan_glsl_devices();

}  // namespace nx
