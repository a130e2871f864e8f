// runtime/host/webgpu.h: the device `webgpu`: Dawn, in a Node.js process that ends with this one.
#pragma once

#include "ir/device/shader.h"
#include "support/diagnostics.h"

namespace nx {

// The shader is WGSL. Null after an error. No other thread may be running.
std::unique_ptr<Device> open_webgpu(const Module& module, Shader shader, Diagnostics& diagnostics);

}  // namespace nx
