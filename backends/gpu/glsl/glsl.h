// backends/gpu/glsl/glsl.h: kernels as compute shaders in Vulkan's GLSL 4.50.
#pragma once

#include "backends/gpu/prepare.h"

namespace nx::gpu {

extern const Language kGlsl;

// A shader has one `main`, so the macro NX_KERNEL chooses a kernel by its number, from 0.
// `errors` names the kernels' module. Nothing after an error.
std::optional<Shader> write_glsl(const BodyProvider& kernels, const OptimizerOptions& options,
                                 const LinkErrors& errors);

}  // namespace nx::gpu
