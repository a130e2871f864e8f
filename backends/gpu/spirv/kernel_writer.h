// backends/gpu/spirv/kernel_writer.h: one prepared kernel as an entry point.
#pragma once

#include "backends/gpu/prepare.h"
#include "backends/gpu/spirv/module_writer.h"

namespace nx::gpu::spirv {

// False after an error.
bool write_kernel(ModuleWriter& module, const PreparedKernel& kernel, const LinkErrors& errors);

}  // namespace nx::gpu::spirv
