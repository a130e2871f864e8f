// runtime/host/vulkan/vulkan.cpp: chooses the Vulkan device for a module, and says why none will do.
#include "runtime/host/vulkan/vulkan.h"

#include <fmt/core.h>

#include <cstdlib>

#include "runtime/host/vulkan/device.h"
#include "runtime/host/vulkan/glslang.h"
#include "runtime/messages.h"

namespace nx {
namespace {

// Empty if the device can run it.
std::string find_shortfall(const vulkan::Adapter& adapter, const Kernel& kernel, const EntryPoint& entry) {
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
      // The trap record takes one buffer.
      {"slices", static_cast<u64>(std::ranges::count_if(kernel.params, &KernelParam::is_slice)),
       std::min(limits.maxPerStageDescriptorStorageBuffers, limits.maxDescriptorSetStorageBuffers) - 1}};
  for (const Need& need : needs) {
    if (need.wanted > need.offered)
      return fmt::format("`{}` has {} {}, and the device allows {}", entry.name, need.wanted, need.what, need.offered);
  }
  return entry.uses_subgroups && adapter.lanes == 0 ? fmt::format("`{}` needs subgroup operations", entry.name) : "";
}

std::string find_shortfall(const vulkan::Adapter& adapter, const Module& module, std::span<const EntryPoint> entries) {
  for (const EntryPoint& entry : entries) {
    std::string shortfall = find_shortfall(adapter, module.kernels[entry.kernel], entry);
    if (!shortfall.empty()) return shortfall;
  }
  return "";
}

std::optional<vulkan::Adapter> choose_adapter(const Module& module, std::span<const EntryPoint> entries,
                                              Diagnostics& diagnostics) {
  vulkan::Survey survey = vulkan::find_adapters();
  if (survey.adapters.empty()) {
    diagnostics.error({}, messages::kNoVulkan, survey.problem)
        .with_fix("install a Vulkan driver (Debian's package is `mesa-vulkan-drivers`), or use --device interp");
    return std::nullopt;
  }
  if (const char* wanted = std::getenv("NX_VULKAN_DEVICE")) {
    std::erase_if(survey.adapters,
                  [&](const vulkan::Adapter& adapter) { return adapter.name.find(wanted) == std::string::npos; });
    if (survey.adapters.empty()) {
      diagnostics.error({}, messages::kNoVulkan, fmt::format("none has `{}` in its name", wanted))
          .with_fix("set NX_VULKAN_DEVICE to a part of a name that `nxc devices` lists, or unset it");
      return std::nullopt;
    }
  }
  const vulkan::Adapter& best = survey.adapters[0];
  for (const vulkan::Adapter& adapter : survey.adapters) {
    // Whoever has a GPU would not expect to be moved to the CPU.
    if (adapter.type == VK_PHYSICAL_DEVICE_TYPE_CPU && best.type != adapter.type) break;
    if (find_shortfall(adapter, module, entries).empty()) return adapter;
  }
  diagnostics.error({}, messages::kShaderRefused, best.name, find_shortfall(best, module, entries))
      .with_fix("change the kernel, or use another --device");
  return std::nullopt;
}

std::unique_ptr<Device> open_best_adapter(const Module& module, std::vector<EntryPoint> entries,
                                          std::vector<std::string> modules, Diagnostics& diagnostics) {
  const std::optional<vulkan::Adapter> adapter = choose_adapter(module, entries, diagnostics);
  if (!adapter) return nullptr;
  if (adapter->cuts_loops_short)
    diagnostics.warning({}, messages::kDriverCutsLoops, adapter->name).with_fix("install Mesa 25 or later");
  auto context = std::make_unique<vulkan::Context>(*adapter);
  if (const std::optional<std::string> problem = context->finish()) {
    diagnostics.error({}, messages::kNoVulkan, fmt::format("{} {}", adapter->name, *problem))
        .with_fix("use another --device");
    return nullptr;
  }
  return vulkan::make_device(module, std::move(entries), std::move(modules), std::move(context));
}

}  // namespace

std::unique_ptr<Device> open_vulkan(const Module& module, Shader shader, Diagnostics& diagnostics) {
  return open_best_adapter(module, std::move(shader.entries), {std::move(shader.code)}, diagnostics);
}

std::unique_ptr<Device> open_vulkan_glsl(const Module& module, Shader shader, Diagnostics& diagnostics) {
  std::optional<std::vector<std::string>> modules = vulkan::compile_glsl(shader, diagnostics);
  return modules ? open_best_adapter(module, std::move(shader.entries), std::move(*modules), diagnostics) : nullptr;
}

std::vector<std::string> list_vulkan_devices() {
  std::vector<std::string> lines;
  for (const vulkan::Adapter& adapter : vulkan::find_adapters().adapters) {
    lines.push_back(fmt::format("{}: {}, {} threads in a block, {} KiB of shared memory{}", adapter.name,
                                adapter.lanes == 0 ? "no subgroups" : fmt::format("{} lanes", adapter.lanes),
                                adapter.limits.maxComputeWorkGroupInvocations,
                                adapter.limits.maxComputeSharedMemorySize / 1024,
                                adapter.cuts_loops_short ? "; cuts long loops short" : ""));
  }
  return lines;
}

}  // namespace nx
