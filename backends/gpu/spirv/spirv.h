// backends/gpu/spirv/spirv.h: kernels as a binary module of SPIR-V 1.3, for Vulkan 1.1.
#pragma once

#include "backends/gpu/prepare.h"

namespace nx::gpu {

extern const Language kSpirv;

// `errors` names the kernels' module. Nothing after an error.
std::optional<Shader> write_spirv(const BodyProvider& kernels, const OptimizerOptions& options,
                                  const LinkErrors& errors);

}  // namespace nx::gpu
