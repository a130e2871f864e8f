// ir/device/device.h: where `launch` runs a kernel: the interpreter's device, or a GPU behind some API.
//
// A program that launches has two modules. The host's names a kernel only by its number in the other, the GPU's.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ir/module.h"
#include "ir/trap.h"

namespace nx {

struct Launch {
  KernelId kernel;
  std::array<u32, 3> blocks{};    // none is 0
  std::span<const u8> arguments;  // see KernelParam
  // The host's memory, for each slice parameter in order; any may be empty or unaligned. The device copies back those
  // that the kernel may write, and these overlap no other.
  std::vector<std::span<u8>> slices;
};

// Why a launch failed. The host then traps with it.
struct LaunchFault {
  Location location;  // in the kernel; none stands for that of the `launch`
  TrapReason reason = TrapReason::Kernel;
  std::string text;
};

// It is made for one GPU module, and runs one launch at a time.
class Device {
 public:
  virtual ~Device() = default;
  virtual const Module& module() const = 0;
  // Returns when the kernel has finished.
  virtual std::optional<LaunchFault> launch(const Launch& launch) = 0;
};

}  // namespace nx
