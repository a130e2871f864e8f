#include "driver/devices.h"

#include "driver/messages.h"
#include "driver/shaders.h"
#include "frontend/lower/lower.h"
#include "ir/builder.h"
#include "ir/device/reference_device.h"
#include "ir/verify.h"
#include "runtime/host/compute/compute.h"
#include "runtime/host/vulkan/vulkan.h"
#include "runtime/host/webgpu.h"
#include "support/check.h"

namespace nx {
namespace {

struct DeviceHost {
  std::string_view name;
  std::string_view language;
  std::unique_ptr<Device> (*open)(const Module&, Shader, Diagnostics&);
  std::vector<std::string> (*list)() = nullptr;
};

constexpr DeviceHost kDeviceHosts[] = {
    {"webgpu", "wgsl", open_webgpu},           {"vulkan", "spirv", open_vulkan, list_vulkan_devices},
    {"vulkan-glsl", "glsl", open_vulkan_glsl}, {"cuda", "ptx", open_cuda, list_cuda_devices},
    {"cuda-c", "cuda", open_cuda_c},           {"opencl", "opencl", open_opencl, list_opencl_devices},
};

void verify_kernels(const BodyProvider& kernels) {
  const std::unique_ptr<BodyLoader> loader = kernels.make_loader();
  Body body;
  Builder builder(kernels.module(), body);
  Arena scratch;
  for (const FuncId function : kernels.module().functions.ids()) {
    loader->load(function, builder);
    verify_body(kernels.module(), body, scratch);
    scratch.reset();
  }
}

}  // namespace

std::string list_devices() {
  std::string text = fmt::format("{:8}the reference device\n", kDeviceNames[0]);
  for (const DeviceHost& host : kDeviceHosts) {
    if (host.list == nullptr) continue;
    for (const std::string& line : host.list()) text += fmt::format("{:8}{}\n", host.name, line);
  }
  return text;
}

bool launches_kernels(const Compilation& compilation) {
  return compilation.program && compilation.program->first_launch.file;
}

bool check_target_can_launch(Compilation& compilation) {
  const Options& options = compilation.options;
  if (!launches_kernels(compilation) || options.interprets || options.target.arch == Arch::X86) return true;
  compilation.diagnostics
      .error(compilation.program->first_launch, messages::kLaunchNotOffered, target_name(options.target))
      .with_fix("add --interp, or use the target x86_64-linux");
  return false;
}

bool check_output_can_launch(Compilation& compilation) {
  if (!launches_kernels(compilation)) return true;
  compilation.diagnostics
      .error(compilation.program->first_launch, messages::kLaunchNeedsRun, compilation.options.device)
      .with_fix("use `nxc run`");
  return false;
}

std::unique_ptr<Device> make_device(Compilation& compilation, const BodyProvider& kernels) {
  const Options& options = compilation.options;
  if (options.device == "interp") return make_reference_device(kernels, options.lanes);
  const auto* host = std::ranges::find(kDeviceHosts, options.device, &DeviceHost::name);
  NX_CHECK(host != std::end(kDeviceHosts));
  std::optional<Shader> shader = build_shader(compilation, kernels, host->language);
  return shader ? host->open(kernels.module(), std::move(*shader), compilation.diagnostics) : nullptr;
}

std::optional<KernelDevice> open_device(Compilation& compilation) {
  KernelDevice opened;
  if (!launches_kernels(compilation)) return opened;
  opened.kernels = lower_kernels(*compilation.program, compilation.sources);
  if (compilation.options.verify) verify_kernels(*opened.kernels);
  opened.device = make_device(compilation, *opened.kernels);
  if (!opened.device) return std::nullopt;
  return opened;
}

}  // namespace nx
