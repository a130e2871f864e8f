#include "tools/fuzz/launches.h"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "driver/devices.h"
#include "ir/device/layouts.h"

namespace nx::fuzz {
namespace {

constexpr u32 kSecondsForDriver = 600;
constexpr int kFailed = 1;

class TrapRecorder : public Device {
 public:
  explicit TrapRecorder(const KernelDevice& opened)
      : Device(kernel_layouts(opened.kernels->module())), device_(*opened.device) {}

  std::optional<LaunchFault> launch(const Launch& launch) override {
    std::optional<LaunchFault> fault = device_.launch(launch);
    if (!fault || fault->reason == TrapReason::Kernel) return fault;
    const KernelLayout& kernel = layout(launch.kernel);
    for (size_t i = 0; i < kernel.slices.size(); ++i) {
      if (kernel.slices[i].is_written) std::ranges::fill(launch.slices[i], 0);
    }
    // Of several threads, any may be the first to trap.
    constexpr std::array<u32, 3> kOne{1, 1, 1};
    const u64 site = kernel.threads == kOne && launch.blocks == kOne ? trap_site(fault->location, fault->reason) : 1;
    std::memcpy(launch.slices[0].data(), &site, sizeof site);
    return std::nullopt;
  }

 private:
  Device& device_;
};

int run_with_device(Compilation& compilation, u64 most_branches) {
  const std::optional<KernelDevice> opened = open_device(compilation);
  if (!opened || !opened->device) {
    write_all(STDERR_FILENO, take_report(compilation));
    return kFailed;
  }
  TrapRecorder recorder(*opened);
  const ChildResult result = run_in_interpreter(*compilation.bodies, most_branches, &recorder);
  write_all(STDOUT_FILENO, result.output);
  return result.status;
}

}  // namespace

ChildResult run_on_reference_device(Compilation& compilation, u64 most_branches) {
  // The device does not count branches, so its limit is one of processor time.
  constexpr u64 kBranchesPerSecond = 3'000'000;
  ChildResult result = run_guarded(kSecondsForDriver, [&] {
    const rlim_t seconds = most_branches / kBranchesPerSecond;
    const rlimit limit{seconds, seconds};
    setrlimit(RLIMIT_CPU, &limit);
    const Options defaults;
    compilation.options.device = defaults.device;
    compilation.options.lanes = defaults.lanes;
    return run_with_device(compilation, most_branches);
  });
  if (result.status != 0) result.status = kFailed;
  return result;
}

ChildResult run_on_chosen_device(Compilation& compilation, u32 level) {
  return run_guarded(kSecondsForDriver, [&] {
    compilation.options.level = level;
    return run_with_device(compilation, ~u64{0});
  });
}

}  // namespace nx::fuzz
