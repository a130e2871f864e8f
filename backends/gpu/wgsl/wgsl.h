// backends/gpu/wgsl/wgsl.h: kernels in the WebGPU Shading Language.
#pragma once

#include "backends/gpu/prepare.h"

namespace nx::gpu {

extern const Language kWgsl;

// `errors` names the kernels' module. Nothing after an error.
std::optional<Shader> write_wgsl(const BodyProvider& kernels, const OptimizerOptions& options,
                                 const LinkErrors& errors);

}  // namespace nx::gpu
