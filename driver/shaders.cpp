#include "driver/shaders.h"

#include "backends/gpu/c_family/c_family.h"
#include "backends/gpu/glsl/glsl.h"
#include "backends/gpu/ptx/ptx.h"
#include "backends/gpu/spirv/spirv.h"
#include "backends/gpu/wgsl/wgsl.h"
#include "driver/header/gpu_bindings.h"
#include "driver/messages.h"
#include "driver/workers.h"
#include "support/check.h"

namespace nx {

std::span<const GpuLanguage> gpu_languages() {
  static const GpuLanguage languages[] = {
      {"wgsl", gpu::kWgsl, gpu::write_wgsl},
      {"spirv", gpu::kSpirv, gpu::write_spirv},
      {"glsl", gpu::kGlsl, gpu::write_glsl},
      {"ptx", gpu::ptx_language(), gpu::write_ptx},
      {"cuda", gpu::cuda_language(), gpu::write_cuda},
      {"opencl", gpu::opencl_language(), gpu::write_opencl},
      {"metal", gpu::metal_language(), gpu::write_metal},
  };
  return languages;
}

std::optional<Shader> build_shader(Compilation& compilation, const BodyProvider& kernels, std::string_view language) {
  const auto writer = std::ranges::find(gpu_languages(), language, &GpuLanguage::target);
  NX_CHECK(writer != gpu_languages().end());
  const InPass in_pass(language);
  return writer->write(kernels, optimizer_options(compilation.options, compilation.times_if_wanted()),
                       {compilation.diagnostics, compilation.sources, kernels.module()});
}

std::optional<std::string> build_gpu_output(Compilation& compilation, Emit emit) {
  const Options& options = compilation.options;
  if (options.gpu_language.empty()) {
    compilation.diagnostics.error({}, messages::kNoGpuLanguage, options.path)
        .with_fix("add one, such as --target wgsl");
    return std::nullopt;
  }
  if (emit != Emit::Executable && emit != Emit::Assembly && emit != Emit::Header) {
    compilation.diagnostics.error({}, messages::kNotForGpuTarget, options.gpu_language).with_fix("leave --emit out");
    return std::nullopt;
  }
  if (compilation.module().kernels.empty()) {
    compilation.diagnostics.error({}, messages::kNoKernel, options.path)
        .with_fix(
            "mark a function with `@kernel`, `@vertex` or `@fragment`; make a generic kernel a generic function, "
            "and call that from a plain kernel");
    return std::nullopt;
  }
  std::optional<Shader> shader = build_shader(compilation, *compilation.bodies, options.gpu_language);
  if (!shader) return std::nullopt;
  if (emit != Emit::Header) return std::move(shader->code);
  return options.writes_es_module ? write_bindings_module(compilation.module(), *shader, options.gpu_language)
                                  : write_bindings_json(compilation.module(), *shader);
}

}  // namespace nx
