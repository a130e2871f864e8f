// ir/device/device.h: where `launch` runs a kernel: the interpreter's device, or a GPU behind some API.
//
// A program that launches has two modules. The host's names a kernel only by its number in the other, the GPU's.
// Nothing here needs either module, so a built program can carry a device without the compiler.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ir/device/kernel_times.h"
#include "ir/trap.h"

namespace nx {

using KernelId = Id<struct KernelTag>;

struct SliceLayout {
  std::string name;
  u32 offset = 0;  // of its address and length, among the arguments
  u32 element_size = 0;
  bool is_written = false;
};

// What a launch must know of a `Kernel`.
struct KernelLayout {
  std::string name;  // as in the source
  std::array<u32, 3> threads{};
  u32 argument_bytes = 0;
  std::vector<SliceLayout> slices;
};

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
  explicit Device(std::vector<KernelLayout> layouts) : layouts_(std::move(layouts)) {}
  virtual ~Device() = default;

  const KernelLayout& layout(KernelId kernel) const { return layouts_[kernel.index]; }
  KernelTimes& times() { return times_; }

  // Returns when the kernel has finished.
  virtual std::optional<LaunchFault> launch(const Launch& launch) = 0;
  // How long the kernel of the last launch ran, if the device has a clock of its own.
  virtual std::optional<u64> last_nanoseconds() { return std::nullopt; }
  // `bytes` is the whole buffer, and not empty. A device that does nothing here copies at each launch instead.
  virtual std::optional<LaunchFault> transfer(Transfer /*kind*/, std::span<u8> /*bytes*/) { return std::nullopt; }

 private:
  std::vector<KernelLayout> layouts_;
  KernelTimes times_;
};

}  // namespace nx
