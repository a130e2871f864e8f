// backends/x86/emitter.h: gives an allocated function to the assembler.
#pragma once

#include "backends/common/cpu_backend.h"
#include "backends/x86/assembler.h"
#include "backends/x86/machine_code.h"

namespace nx::x86 {

FunctionCode emit_function(const EmitterInput& input, MachineCode& machine, Assembler& assembler);

}  // namespace nx::x86
