#include "runtime/host/compute/opencl_api.h"

#include <fmt/core.h>

namespace nx::compute {
namespace {

// The standard's numbers.
constexpr u32 kClDeviceName = 0x102B;
constexpr u32 kClDriverVersion = 0x102D;
constexpr u32 kClDeviceVersion = 0x102F;
constexpr u32 kClDeviceExtensions = 0x1030;
constexpr u32 kClDeviceLocalMemory = 0x1023;
constexpr u64 kClGpu = 4;
constexpr u64 kClCpuOrAccelerator = 2 | 8;

OpenClAdapter describe_adapter(const OpenClApi& api, u64 device) {
  const auto text = [&](u32 what) {
    return opencl_text(
        [&](size_t capacity, char* to, size_t* size) { api.get_device_info(device, what, capacity, to, size); });
  };
  const std::string extensions = text(kClDeviceExtensions);
  const auto has = [&](const char* name) { return extensions.find(name) != std::string::npos; };
  OpenClAdapter adapter{device, text(kClDeviceName), has("cl_khr_subgroup_ballot") && has("cl_khr_subgroup_shuffle")};
  const std::string version = text(kClDeviceVersion);
  adapter.is_version_3 = version.starts_with("OpenCL 3");
  adapter.has_f64 = has("cl_khr_fp64");
  adapter.versions = version + '\n' + text(kClDriverVersion);
  adapter.is_pocl = version.find("PoCL") != std::string::npos;
  // Where PoCL has subgroups at all, one is a whole row of the block, which may have more than 64 threads.
  if (adapter.is_pocl) adapter.has_subgroups = false;
  api.get_device_info(device, kClDeviceLocalMemory, sizeof adapter.shared_bytes, &adapter.shared_bytes, nullptr);
  return adapter;
}

}  // namespace

Problem check_opencl(int result) {
  switch (result) {
    case 0: return std::nullopt;
    case -4:
    case -61: return "the device is out of memory";
    case -5: return "the device is out of resources";
    case -6: return "the host is out of memory";
    case -11: return "they do not compile";
    case -54:
    case -55: return "the block has more threads than the device allows";
    default: return fmt::format("the driver reports error {}", result);
  }
}

std::vector<OpenClAdapter> find_opencl_adapters(const OpenClApi& api) {
  constexpr u32 kMost = 32;
  std::array<u64, kMost> platforms{};
  u32 platform_count = 0;
  if (api.library.problem() || api.get_platforms(kMost, platforms.data(), &platform_count) != 0) return {};
  std::vector<OpenClAdapter> adapters;
  for (const u64 kind : {kClGpu, kClCpuOrAccelerator}) {
    for (const u64 platform : std::span(platforms).first(std::min(platform_count, kMost))) {
      std::array<u64, kMost> devices{};
      u32 count = 0;
      if (api.get_devices(platform, kind, kMost, devices.data(), &count) != 0) continue;
      for (const u64 device : std::span(devices).first(std::min(count, kMost)))
        adapters.push_back(describe_adapter(api, device));
    }
  }
  return adapters;
}

}  // namespace nx::compute
