// runtime/host/compute/compute.h: the devices `cuda` and `opencl`, in this process. Their drivers load at run time.
#pragma once

#include "runtime/host/compute/opened_device.h"

namespace nx {

// The shader is PTX. It takes the driver's first device.
OpenedDevice open_cuda(Shader shader);
// The same for CUDA C, which NVRTC compiles.
OpenedDevice open_cuda_c(Shader shader);
// The shader is OpenCL C. It prefers a GPU, among the devices whose name holds the value of NX_OPENCL_DEVICE.
OpenedDevice open_opencl(Shader shader);

DeviceList list_cuda_devices();
DeviceList list_cuda_c_devices();
DeviceList list_opencl_devices();

}  // namespace nx
