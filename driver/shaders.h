// driver/shaders.h: kernels in the language of a GPU target or a device.
#pragma once

#include "backends/gpu/prepare.h"
#include "driver/build.h"
#include "ir/device/shader.h"

namespace nx {

struct GpuLanguage {
  std::string_view target;  // as `--target` spells it
  const gpu::Language& tables;
  std::optional<Shader> (*write)(const BodyProvider&, const OptimizerOptions&, const LinkErrors&);
};

std::span<const GpuLanguage> gpu_languages();

// `language` is the name of a GPU target. Nothing after an error.
std::optional<Shader> build_shader(Compilation& compilation, const BodyProvider& kernels, std::string_view language);

// What `nxc build` writes for a GPU target. Nothing after an error.
std::optional<std::string> build_gpu_output(Compilation& compilation, Emit emit);

}  // namespace nx
