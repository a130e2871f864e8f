#include "ir/device/launch_request.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cstring>

namespace nx {
namespace {

constexpr i64 kMostBlocks = (i64{1} << 31) - 1;

LaunchFault refusal(std::string text) { return {.text = std::move(text)}; }

std::optional<LaunchFault> find_overlap(const KernelLayout& layout, std::span<const std::span<u8>> slices) {
  const std::less before;
  for (size_t written = 0; written < slices.size(); ++written) {
    if (!layout.slices[written].is_written || slices[written].empty()) continue;
    for (size_t other = 0; other < slices.size(); ++other) {
      const std::span<u8> a = slices[written];
      const std::span<u8> b = slices[other];
      const bool overlaps = before(a.data(), b.data() + b.size()) && before(b.data(), a.data() + a.size());
      if (other == written || b.empty() || !overlaps) continue;
      return refusal(fmt::format("the slice for `{}`, which the kernel may write, overlaps that for `{}`",
                                 layout.slices[written].name, layout.slices[other].name));
    }
  }
  return std::nullopt;
}

std::optional<LaunchFault> find_slices(const KernelLayout& layout, const HostMemory& memory, Launch& launch) {
  launch.slices.reserve(layout.slices.size());
  for (const SliceLayout& slice : layout.slices) {
    std::array<u64, 2> words{};
    std::memcpy(words.data(), &launch.arguments[slice.offset], sizeof words);
    u64 size = 0;
    const bool is_huge = __builtin_mul_overflow(words[1], u64{slice.element_size}, &size) || size >> 47 != 0;
    u8* bytes = size == 0 || is_huge ? nullptr : memory(words[0], size, slice.is_written);
    if (is_huge || (size != 0 && bytes == nullptr))
      return refusal(fmt::format("the slice for `{}` is not the program's memory", slice.name));
    launch.slices.emplace_back(bytes, size);
  }
  return find_overlap(layout, launch.slices);
}

std::optional<LaunchFault> run_timed(Device& device, const Launch& launch, u64& nanoseconds) {
  const auto start = std::chrono::steady_clock::now();
  if (std::optional<LaunchFault> fault = device.launch(launch)) return fault;
  const std::chrono::nanoseconds waited = std::chrono::steady_clock::now() - start;
  nanoseconds = device.last_nanoseconds().value_or(waited.count());
  device.times().add(launch.kernel.index, device.layout(launch.kernel).name, nanoseconds);
  return std::nullopt;
}

std::optional<LaunchFault> run_launch(Device& device, LaunchRequest& request, const HostMemory& memory) {
  Launch launch{KernelId(static_cast<u32>(request.kernel))};
  const KernelLayout& layout = device.layout(launch.kernel);
  for (size_t axis = 0; axis < launch.blocks.size(); ++axis) {
    const i64 count = request.blocks[axis];
    if (count < 0 || count > kMostBlocks) return refusal(fmt::format("a grid cannot have {} blocks", count));
    launch.blocks[axis] = static_cast<u32>(count);
  }
  if (layout.argument_bytes != 0)
    launch.arguments = {memory(request.arguments, layout.argument_bytes, false), layout.argument_bytes};
  if (std::optional<LaunchFault> fault = find_slices(layout, memory, launch)) return fault;
  const bool is_empty = std::find(launch.blocks.begin(), launch.blocks.end(), 0) != launch.blocks.end();
  return is_empty ? std::nullopt : run_timed(device, launch, request.nanoseconds);
}

std::optional<LaunchFault> run_transfer(Device& device, const LaunchRequest& request, const HostMemory& memory) {
  const auto size = static_cast<u64>(request.blocks[0]);
  u8* bytes = memory(request.arguments, size, true);
  if (bytes == nullptr) return refusal("the buffer is not the program's memory");
  return device.transfer(static_cast<Transfer>(-1 - request.kernel), {bytes, size});
}

}  // namespace

void fail_request(LaunchRequest& request, const LaunchFault& fault) {
  request.has_failed = 1;
  if (fault.location.line != 0) request.site = trap_site(fault.location, fault.reason);
  request.text_size = static_cast<i64>(fault.text.copy(request.text.data(), request.text.size()));
}

void serve_launch(Device& device, LaunchRequest& request, const HostMemory& memory) {
  request.has_failed = 0;
  try {
    const std::optional<LaunchFault> fault =
        request.kernel < 0 ? run_transfer(device, request, memory) : run_launch(device, request, memory);
    if (fault) fail_request(request, *fault);
  } catch (const std::bad_alloc&) {
    fail_request(request, refusal("the host is out of memory"));
  }
}

}  // namespace nx
