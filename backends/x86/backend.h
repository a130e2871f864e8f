// backends/x86/backend.h: the x86-64 back end.
#pragma once

#include <memory>

#include "backends/common/backend.h"

namespace nx::x86 {

std::unique_ptr<Backend> make_backend(const Module& module, const BackendOptions& options);

}  // namespace nx::x86
