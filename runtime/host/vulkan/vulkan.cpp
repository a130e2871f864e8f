// runtime/host/vulkan/vulkan.cpp: chooses the Vulkan device for a module, and says why none will do.
#include "runtime/host/vulkan/vulkan.h"

#include <fmt/core.h>

#include <cstdlib>

#include "runtime/host/vulkan/driver.h"

namespace nx {
namespace {

// Vulkan has no such limit to ask for. SwiftShader ends the process if four lanes need over 512 KiB of stack.
constexpr u64 kMostSwiftShaderPrivateBytes = 128 << 10;

// Empty if the device can run it.
std::string find_shortfall(const vulkan::Adapter& adapter, const KernelLayout& kernel, const EntryPoint& entry) {
  const VkPhysicalDeviceLimits& limits = adapter.limits;
  struct Need {
    std::string_view what;
    u64 wanted;
    u64 offered;
  };
  const Need needs[] = {
      {"threads in a block", u64{kernel.threads[0]} * kernel.threads[1] * kernel.threads[2],
       std::min(limits.maxComputeWorkGroupInvocations, limits.maxComputeWorkGroupSize[0])},
      {"bytes of shared memory", entry.shared_bytes, limits.maxComputeSharedMemorySize},
      {"bytes of memory in each thread", entry.private_bytes,
       adapter.name.starts_with("SwiftShader") ? kMostSwiftShaderPrivateBytes : ~u64{0}},
      // The trap record takes one buffer.
      {"slices", kernel.slices.size(),
       std::min(limits.maxPerStageDescriptorStorageBuffers, limits.maxDescriptorSetStorageBuffers) - 1}};
  for (const Need& need : needs) {
    if (need.wanted > need.offered)
      return fmt::format("`{}` has {} {}, and the device allows {}", kernel.name, need.wanted, need.what, need.offered);
  }
  if (entry.uses_f64 && !adapter.has_f64) return fmt::format("`{}` needs f64", kernel.name);
  return entry.uses_subgroups && adapter.lanes == 0 ? fmt::format("`{}` needs subgroup operations", kernel.name) : "";
}

std::string find_shortfall(const vulkan::Adapter& adapter, const Shader& shader) {
  for (const EntryPoint& entry : shader.entries) {
    std::string shortfall = find_shortfall(adapter, shader.layouts[entry.kernel.index], entry);
    if (!shortfall.empty()) return shortfall;
  }
  return "";
}

OpenedDevice open_adapter(const vulkan::Adapter& adapter, Shader shader, std::vector<std::string> modules) {
  std::unique_ptr<compute::Driver> driver = vulkan::make_driver(adapter, shader, std::move(modules));
  if (const compute::Problem problem = driver->finish()) {
    return {
        Complaint(messages::kNoVulkan, fmt::format("{}: {}", adapter.name, *problem)).with_fix("use another --device")};
  }
  OpenedDevice opened{.device = make_driven_device("Vulkan on " + adapter.name, std::move(shader), std::move(driver))};
  if (adapter.cuts_loops_short)
    opened.complaint = Complaint(messages::kDriverCutsLoops, adapter.name).with_fix("install Mesa 25 or later");
  return opened;
}

}  // namespace

OpenedDevice open_vulkan_modules(Shader shader, std::vector<std::string> modules) {
  vulkan::Survey survey = vulkan::find_adapters();
  if (survey.adapters.empty()) {
    return {
        Complaint(messages::kNoVulkan, survey.problem)
            .with_fix("install a Vulkan driver (Debian's package is `mesa-vulkan-drivers`), or use another --device")};
  }
  if (const char* wanted = std::getenv("NX_VULKAN_DEVICE")) {
    std::erase_if(survey.adapters,
                  [&](const vulkan::Adapter& adapter) { return adapter.name.find(wanted) == std::string::npos; });
    if (survey.adapters.empty()) {
      return {Complaint(messages::kNoVulkan, fmt::format("none has `{}` in its name", wanted))
                  .with_fix("set NX_VULKAN_DEVICE to a part of a name that `nxc devices` lists, or unset it")};
    }
  }
  const vulkan::Adapter& best = survey.adapters[0];
  for (const vulkan::Adapter& adapter : survey.adapters) {
    // Whoever has a GPU would not expect to be moved to the CPU.
    if (adapter.type == VK_PHYSICAL_DEVICE_TYPE_CPU && best.type != adapter.type) break;
    if (find_shortfall(adapter, shader).empty()) return open_adapter(adapter, std::move(shader), std::move(modules));
  }
  return {Complaint(messages::kShaderRefused, best.name, find_shortfall(best, shader))
              .with_fix("change the kernel, or use another --device")};
}

OpenedDevice open_vulkan(Shader shader) {
  std::vector<std::string> modules{std::move(shader.code)};
  return open_vulkan_modules(std::move(shader), std::move(modules));
}

DeviceList list_vulkan_devices() {
  const vulkan::Survey survey = vulkan::find_adapters();
  DeviceList list{.problem = survey.problem};
  for (const vulkan::Adapter& adapter : survey.adapters) {
    list.lines.push_back(fmt::format("{}: {}, {} threads in a block, {} KiB of shared memory{}{}", adapter.name,
                                     adapter.lanes == 0 ? "no subgroups" : fmt::format("{} lanes", adapter.lanes),
                                     adapter.limits.maxComputeWorkGroupInvocations,
                                     adapter.limits.maxComputeSharedMemorySize / 1024, adapter.has_f64 ? ", f64" : "",
                                     adapter.cuts_loops_short ? "; cuts long loops short" : ""));
  }
  return list;
}

}  // namespace nx
