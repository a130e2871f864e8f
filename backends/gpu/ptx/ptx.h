// backends/gpu/ptx/ptx.h: kernels in NVIDIA's PTX, for compute capability 7.5 and later.
#pragma once

#include "backends/gpu/prepare.h"

namespace nx::gpu {

const Language& ptx_language();

// `errors` names the kernels' module. Nothing after an error.
std::optional<Shader> write_ptx(const BodyProvider& kernels, const OptimizerOptions& options, const LinkErrors& errors);

}  // namespace nx::gpu
