// backends/riscv/emitter.h: from allocated machine code to the assembler's items.
#pragma once

#include "backends/common/cpu_backend.h"
#include "backends/riscv/assembler.h"
#include "backends/riscv/machine_code.h"

namespace nx::riscv {

FunctionCode emit_function(const EmitterInput& input, MachineCode& machine, Assembler& assembler);

}  // namespace nx::riscv
