// backends/riscv/emitter.h: from allocated machine code to the assembler's items.
#pragma once

#include "backends/common/backend.h"
#include "backends/riscv/assembler.h"
#include "backends/riscv/machine_code.h"

namespace nx::riscv {

struct EmitterInput {
  const Module& module;
  const BackendOptions& options;
  const Body& body;
  MachineCode& machine;
  Allocation& allocation;
};

FunctionCode emit_function(const EmitterInput& input, Assembler& assembler, Arena& arena);

}  // namespace nx::riscv
