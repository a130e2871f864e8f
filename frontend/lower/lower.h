// frontend/lower/lower.h: from a checked program to a module, and to function bodies on demand.
#pragma once

#include <memory>

#include "frontend/check/program.h"
#include "ir/module.h"

namespace nx {

// The module holds what the roots reach: the entry, the runtime's routines and the exports, and without an entry also
// the functions of the first file. Both arguments must outlive the provider.
// `shows_variables` keeps every local in memory and lists it in its body, for a debugger.
std::unique_ptr<BodyProvider> lower_program(const front::Program& program, const SourceMap& sources,
                                            bool shows_variables = false);

// The module for a GPU: `Program::kernels`, in that order, and what they call.
std::unique_ptr<BodyProvider> lower_kernels(const front::Program& program, const SourceMap& sources);

}  // namespace nx
