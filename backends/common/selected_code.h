// backends/common/selected_code.h: what every CPU's selector hands to the allocator and the emitter.
#pragma once

#include "backends/common/constant_pool.h"
#include "backends/common/frame_layout.h"
#include "backends/common/function_code.h"
#include "regalloc/machine_ir.h"

namespace nx {

// In place of a callee's number: the call goes through its first operand.
inline constexpr i64 kIndirect = -1;
// For a variable that has no fixed place in the frame.
inline constexpr u32 kNoFrameObject = ~u32{0};

struct SelectedCode {
  MachineFunction function;
  ConstantPool constants;
  std::vector<FrameObject> frame_objects;
  std::vector<u32> variable_objects;  // for each of the body's variables
};

// The function's constants and variables, for its assembler to finish. The frame objects have been placed.
FunctionCode begin_function_code(const SelectedCode& selected, const Body& body, Arch arch);

}  // namespace nx
