// backends/gpu/spirv/spirv.cpp: a module's kernels, each under its own name.
#include "backends/gpu/spirv/spirv.h"

#include "backends/gpu/spirv/kernel_writer.h"
#include "backends/messages.h"

namespace nx::gpu {
namespace {

constexpr size_t kLongestEntryName = 1000;

// A constant's words are the operands of one instruction.
bool check_constants(const PreparedKernel& kernel, const LinkErrors& errors) {
  constexpr size_t kMostWords = spirv::kMostOperands - 2;
  const auto large =
      std::ranges::find_if(kernel.regions, [](const Region& region) { return region.words.size() > kMostWords; });
  if (large == kernel.regions.end()) return true;
  const Location place = errors.module.functions[kernel.body.function()].location;
  errors.diagnostics
      .error(errors.span_of(place), messages::kBeyondSpirv, "a constant of this kernel", 4 * kMostWords, "bytes")
      .with_fix("pass it as a slice");
  return false;
}

}  // namespace

std::optional<Shader> write_spirv(const BodyProvider& kernels, const OptimizerOptions& options,
                                  const LinkErrors& errors) {
  std::optional<std::vector<PreparedKernel>> prepared = prepare_kernels(kernels, kSpirv, options, errors);
  if (!prepared) return std::nullopt;
  spirv::ModuleWriter module;
  Shader shader;
  for (PreparedKernel& kernel : *prepared) {
    std::string& name = kernel.entry.name = errors.module.name_of(errors.module.kernels[kernel.entry.kernel].function);
    if (name.size() > kLongestEntryName)
      name = fmt::format("{}.{}", name.substr(0, kLongestEntryName), shader.entries.size());
    if (!check_constants(kernel, errors) || !spirv::write_kernel(module, kernel, errors)) return std::nullopt;
    shader.entries.push_back(kernel.entry);
  }
  shader.code = module.finish();
  return shader;
}

}  // namespace nx::gpu
