// driver/pipeline.h: takes each function from its source to its code, callees first and on several threads.
// A body is made, optimized, emitted and forgotten in one go, so the program's IR never exists all at once.
// The result is the same for any number of threads.
#pragma once

#include "backends/common/backend.h"
#include "backends/common/compiled_program.h"
#include "driver/compilation.h"

namespace nx {

using BackendFactory = std::unique_ptr<Backend> (*)(const Module&, const BackendOptions&);

// Null where the target has no back end.
BackendFactory backend_for(const Target& target);

enum class Assembly : bool { No, Yes };

// Code for all that `start` and the exports reach; in a module without `start`, for all that is not from `std/`.
CompiledProgram generate_code(Compilation& compilation, BackendFactory make_backend, Assembly assembly = Assembly::No);

// Every function of the module after the optimizer, for text IR and the interpreter. It borrows the module.
std::unique_ptr<BodyProvider> optimize_bodies(Compilation& compilation);

}  // namespace nx
