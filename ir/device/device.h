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

// A buffer of std/gpu.nx is memory of the host that a device may keep a copy of. From Create, when both are zero, until
// Destroy, a slice inside it stands for that copy, and only Upload and Download move its bytes.
enum class Transfer : u8 { Create, Destroy, Upload, Download };

// It is made for one GPU module, and runs one launch at a time.
class Device {
 public:
  virtual ~Device() = default;
  virtual const Module& module() const = 0;
  // Returns when the kernel has finished.
  virtual std::optional<LaunchFault> launch(const Launch& launch) = 0;
  // `bytes` is the whole buffer, and not empty. A device that does nothing here copies at each launch instead.
  virtual std::optional<LaunchFault> transfer(Transfer /*kind*/, std::span<u8> /*bytes*/) { return std::nullopt; }
};

}  // namespace nx
