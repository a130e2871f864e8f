// driver/devices.h: where a program's `launch` runs, and where it cannot.
#pragma once

#include "backends/common/object.h"
#include "driver/build.h"
#include "ir/device/device.h"

namespace nx {

// As `--device` spells them.
inline constexpr std::string_view kDeviceNames[] = {"interp", "webgpu", "vulkan", "vulkan-glsl",
                                                    "cuda",   "cuda-c", "opencl"};

// A device, and the kernels that it runs.
struct KernelDevice {
  std::unique_ptr<BodyProvider> kernels;
  std::unique_ptr<Device> device;
};

// For each kind of device, a line for each one that is here, or why none is. No other thread may be running.
std::string list_devices();

bool launches_kernels(const Compilation& compilation);

// These two report a `launch` that could never run: on this target, or in a file that is built to stand alone.
bool check_target_can_launch(Compilation& compilation);
bool check_output_can_launch(Compilation& compilation, Emit emit);

// Whether the program launches, on a device whose host a built program can carry.
bool needs_launcher(const Compilation& compilation);
// Compiles the kernels for that host, and puts them into the program's object. False after an error.
bool add_kernels(Compilation& compilation, Object& object);

// The one that the options name, for these kernels. Null after an error.
std::unique_ptr<Device> make_device(Compilation& compilation, const BodyProvider& kernels);

// The same for the program's kernels. It is empty if the program does not launch, and nothing after an error.
std::optional<KernelDevice> open_device(Compilation& compilation);

}  // namespace nx
