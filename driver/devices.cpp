#include "driver/devices.h"

#include <sstream>

#include "backends/common/late_data.h"
#include "driver/messages.h"
#include "driver/shaders.h"
#include "frontend/lower/lower.h"
#include "ir/builder.h"
#include "ir/device/layouts.h"
#include "ir/device/reference_device.h"
#include "ir/verify.h"
#include "runtime/host/compute/compute.h"
#include "runtime/host/compute/standalone.h"
#include "runtime/host/glslang.h"
#include "runtime/host/vulkan/vulkan.h"
#include "runtime/host/webgpu.h"
#include "support/check.h"

namespace nx {
namespace {

struct DeviceHost {
  std::string_view name;
  std::string_view language;
  OpenedDevice (*open)(Shader);
  DeviceList (*list)();
};

// WebGPU stands first, since it forks and the other drivers start threads.
constexpr DeviceHost kDeviceHosts[] = {
    {"webgpu", "wgsl", open_webgpu, list_webgpu_devices},
    {"vulkan", "spirv", open_vulkan, list_vulkan_devices},
    {"vulkan-glsl", "glsl", open_vulkan_glsl, list_vulkan_glsl_devices},
    {"cuda", "ptx", open_cuda, list_cuda_devices},
    {"cuda-c", "cuda", open_cuda_c, list_cuda_c_devices},
    {"opencl", "opencl", open_opencl, list_opencl_devices},
};

const DeviceHost& chosen_host(const Options& options) {
  const auto* host = std::ranges::find(kDeviceHosts, options.device, &DeviceHost::name);
  NX_CHECK(host != std::end(kDeviceHosts));
  return *host;
}

std::optional<Shader> build_host_shader(Compilation& compilation, const BodyProvider& kernels) {
  std::optional<Shader> shader = build_shader(compilation, kernels, chosen_host(compilation.options).language);
  if (shader) shader->layouts = kernel_layouts(kernels.module());
  return shader;
}

// The further lines of a driver's log become notes.
void report_complaint(const Complaint& complaint, Severity severity, Diagnostics& diagnostics) {
  std::istringstream lines(complaint.text);
  std::string line;
  std::getline(lines, line);
  const Message message{complaint.code, "{}"};
  Diagnostic& diagnostic =
      severity == Severity::Error ? diagnostics.error({}, message, line) : diagnostics.warning({}, message, line);
  diagnostic.with_fix(complaint.fix);
  while (std::getline(lines, line)) {
    if (!line.empty()) diagnostic.with_note({}, line);
  }
}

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

std::unique_ptr<BodyProvider> load_kernels(Compilation& compilation) {
  std::unique_ptr<BodyProvider> kernels = lower_kernels(*compilation.program, compilation.sources);
  if (compilation.options.verify) verify_kernels(*kernels);
  return kernels;
}

}  // namespace

std::string list_devices() {
  std::string text = fmt::format("{:13}the reference device\n", kDeviceNames[0]);
  for (const DeviceHost& host : kDeviceHosts) {
    DeviceList list = host.list();
    if (list.lines.empty()) list.lines.push_back(fmt::format("none ({})", list.problem));
    for (const std::string& line : list.lines) text += fmt::format("{:13}{}\n", host.name, line);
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

bool check_output_can_launch(Compilation& compilation, Emit emit) {
  if (!launches_kernels(compilation) || compilation.options.has_launcher) return true;
  const Span launch = compilation.program->first_launch;
  if (emit == Emit::Object) {
    compilation.diagnostics.error(launch, messages::kLaunchInObject)
        .with_fix("use `--emit shared`, with `--device vulkan`, `cuda` or `opencl`");
  } else {
    compilation.diagnostics.error(launch, messages::kLaunchNeedsRun, compilation.options.device)
        .with_fix("build with `--device vulkan`, `cuda` or `opencl`, or use `nxc run`");
  }
  return false;
}

bool needs_launcher(const Compilation& compilation) {
  return launches_kernels(compilation) && is_standalone_device(compilation.options.device);
}

bool add_kernels(Compilation& compilation, Object& object) {
  std::optional<Shader> shader = build_host_shader(compilation, *load_kernels(compilation));
  if (!shader) return false;
  // A library does not name them if its every `launch` was optimized away.
  if (const SymbolId symbol = find_extern(object, kPackedKernelsName))
    define_late_data(object, symbol, pack_kernels(compilation.options.device, std::move(*shader)));
  return true;
}

std::unique_ptr<Device> make_device(Compilation& compilation, const BodyProvider& kernels) {
  const Options& options = compilation.options;
  if (options.device == "interp") return make_reference_device(kernels, options.lanes);
  std::optional<Shader> shader = build_host_shader(compilation, kernels);
  if (!shader) return nullptr;
  OpenedDevice opened = chosen_host(options).open(std::move(*shader));
  if (opened.complaint)
    report_complaint(*opened.complaint, opened.device ? Severity::Warning : Severity::Error, compilation.diagnostics);
  return std::move(opened.device);
}

std::optional<KernelDevice> open_device(Compilation& compilation) {
  KernelDevice opened;
  if (!launches_kernels(compilation)) return opened;
  opened.kernels = load_kernels(compilation);
  opened.device = make_device(compilation, *opened.kernels);
  if (!opened.device) return std::nullopt;
  return opened;
}

}  // namespace nx
