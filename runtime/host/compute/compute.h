// runtime/host/compute/compute.h: the devices `cuda` and `opencl`, in this process. Their drivers load at run time.
#pragma once

#include "ir/device/shader.h"
#include "support/diagnostics.h"

namespace nx {

// The shader is PTX. It takes the driver's first device. Null after an error.
std::unique_ptr<Device> open_cuda(const Module& module, Shader shader, Diagnostics& diagnostics);
// The same for CUDA C, which NVRTC compiles.
std::unique_ptr<Device> open_cuda_c(const Module& module, Shader shader, Diagnostics& diagnostics);
// The shader is OpenCL C. It prefers a GPU, among the devices whose name holds the value of NX_OPENCL_DEVICE.
std::unique_ptr<Device> open_opencl(const Module& module, Shader shader, Diagnostics& diagnostics);

// A line for each device, the best first.
std::vector<std::string> list_cuda_devices();
std::vector<std::string> list_opencl_devices();

}  // namespace nx
