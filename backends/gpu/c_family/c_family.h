// backends/gpu/c_family/c_family.h: kernels in OpenCL C, CUDA C and the Metal Shading Language.
#pragma once

#include "backends/gpu/prepare.h"

namespace nx::gpu {

const Language& opencl_language();
const Language& cuda_language();
const Language& metal_language();

// `errors` names the kernels' module. Nothing after an error.
std::optional<Shader> write_opencl(const BodyProvider& kernels, const OptimizerOptions& options,
                                   const LinkErrors& errors);
std::optional<Shader> write_cuda(const BodyProvider& kernels, const OptimizerOptions& options,
                                 const LinkErrors& errors);
std::optional<Shader> write_metal(const BodyProvider& kernels, const OptimizerOptions& options,
                                  const LinkErrors& errors);

}  // namespace nx::gpu
