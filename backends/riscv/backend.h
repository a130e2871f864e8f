// backends/riscv/backend.h: the RISC-V back end.
#pragma once

#include <memory>

#include "backends/common/backend.h"

namespace nx::riscv {

std::unique_ptr<Backend> make_backend(const Module& module, const BackendOptions& options);

}  // namespace nx::riscv
