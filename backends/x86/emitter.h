// backends/x86/emitter.h: gives an allocated function to the assembler.
#pragma once

#include "backends/common/backend.h"
#include "backends/x86/assembler.h"
#include "backends/x86/machine_code.h"
#include "regalloc/allocation.h"
#include "support/arena.h"

namespace nx::x86 {

struct EmitterInput {
  const Module& module;
  const BackendOptions& options;
  const Body& body;
  MachineCode& machine;
  Allocation& allocation;
};

FunctionCode emit_function(const EmitterInput& input, Assembler& assembler, Arena& arena);

}  // namespace nx::x86
