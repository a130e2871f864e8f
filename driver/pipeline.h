// driver/pipeline.h: takes each function from its source to its code, callees first and on several threads.
// A body is made, optimized, emitted and forgotten in one go, so the program's IR never exists all at once.
// The result is the same for any number of threads.
#pragma once

#include "backends/common/backend.h"
#include "backends/common/compiled_program.h"
#include "driver/compilation.h"

namespace nx {

// Null unless the target is x86-64 or RISC-V.
BackendFactory backend_for(const Target& target);

// Each has the exports and `start`, if there is one.
enum class Roots : u8 {
  Program,     // and the entry point that calls `start`
  Library,     // and no more
  Everything,  // as Program; without `start`, every function that is not from `std/`
};

struct CodeRequest {
  Roots roots = Roots::Program;
  bool assembly = false;
  bool frames = false;  // lines and frame steps, with or without `-g`
};

// Code for all that the roots reach.
CompiledProgram generate_code(Compilation& compilation, BackendFactory make_backend, const CodeRequest& request = {});

bool is_from_std(const Module& module, Location location);

}  // namespace nx
