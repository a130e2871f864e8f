#include "ir/device/launch_request.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

namespace nx {
namespace {

constexpr i64 kMostBlocks = (i64{1} << 31) - 1;

struct HostSlice {
  const KernelParam* param = nullptr;
  u64 address = 0;
  u64 size = 0;
};

LaunchFault refusal(std::string text) { return {.text = std::move(text)}; }

std::optional<LaunchFault> find_overlap(const Module& module, std::span<const HostSlice> slices) {
  for (const HostSlice& written : slices) {
    if (!written.param->is_written || written.size == 0) continue;
    for (const HostSlice& other : slices) {
      const bool overlaps = other.size != 0 && written.address < other.address + other.size &&
                            other.address < written.address + written.size;
      if (&other == &written || !overlaps) continue;
      return refusal(fmt::format("the slice for `{}`, which the kernel may write, overlaps that for `{}`",
                                 module.names[written.param->name], module.names[other.param->name]));
    }
  }
  return std::nullopt;
}

std::optional<LaunchFault> run_transfer(Device& device, const LaunchRequest& request, const HostMemory& memory) {
  const auto size = static_cast<u64>(request.blocks[0]);
  u8* bytes = memory(request.arguments, size, true);
  if (bytes == nullptr) return refusal("the buffer is not the program's memory");
  return device.transfer(static_cast<Transfer>(-1 - request.kernel), {bytes, size});
}

std::optional<LaunchFault> run_request(Device& device, const LaunchRequest& request, const HostMemory& memory) {
  if (request.kernel < 0) return run_transfer(device, request, memory);
  const Module& module = device.module();
  Launch launch{KernelId(static_cast<u32>(request.kernel))};
  const Kernel& kernel = module.kernels[launch.kernel];
  for (size_t axis = 0; axis < launch.blocks.size(); ++axis) {
    const i64 count = request.blocks[axis];
    if (count < 0 || count > kMostBlocks) return refusal(fmt::format("a grid cannot have {} blocks", count));
    launch.blocks[axis] = static_cast<u32>(count);
  }
  if (kernel.argument_bytes != 0) {
    launch.arguments = {memory(request.arguments, kernel.argument_bytes, false), kernel.argument_bytes};
  }

  std::vector<HostSlice> slices;
  for (const KernelParam& param : kernel.params) {
    if (!param.is_slice) continue;
    std::array<u64, 2> words{};
    std::memcpy(words.data(), &launch.arguments[param.offset], kSliceBytes);
    u64 size = 0;
    const bool is_huge = __builtin_mul_overflow(words[1], u64{param.element_size}, &size) || size >> 47 != 0;
    u8* bytes = size == 0 || is_huge ? nullptr : memory(words[0], size, param.is_written);
    if (is_huge || (size != 0 && bytes == nullptr)) {
      return refusal(fmt::format("the slice for `{}` is not the program's memory", module.names[param.name]));
    }
    slices.push_back({&param, words[0], size});
    launch.slices.emplace_back(bytes, size);
  }
  if (std::optional<LaunchFault> fault = find_overlap(module, slices)) return fault;
  const bool is_empty = std::find(launch.blocks.begin(), launch.blocks.end(), 0) != launch.blocks.end();
  return is_empty ? std::nullopt : device.launch(launch);
}

}  // namespace

void serve_launch(Device& device, LaunchRequest& request, const HostMemory& memory) {
  const std::optional<LaunchFault> fault = run_request(device, request, memory);
  request.has_failed = fault ? 1 : 0;
  if (!fault) return;
  if (fault->location.line != 0) request.site = trap_site(fault->location, fault->reason);
  request.text_size = static_cast<i64>(fault->text.copy(request.text.data(), request.text.size()));
}

}  // namespace nx
