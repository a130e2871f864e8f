// runtime/host/webgpu.h: the device `webgpu`: Dawn, in a Node.js process that ends with this one.
#pragma once

#include "runtime/host/compute/opened_device.h"

namespace nx {

// The shader is WGSL. For both of these, no other thread may be running.
OpenedDevice open_webgpu(Shader shader);
DeviceList list_webgpu_devices();

}  // namespace nx
