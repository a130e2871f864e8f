// backends/x86/machine_code.h: a selected function: what the selector hands to the allocator and the emitter.
#pragma once

#include "backends/common/emission_plan.h"
#include "backends/common/selected_code.h"
#include "backends/x86/arg.h"
#include "backends/x86/opcodes.h"

namespace nx::x86 {

class Assembler;

using Expansion = void (*)(Assembler& assembler, std::span<const Arg> operands, i64 immediate);

// How the emitter makes a constant: the tag of a VL_REMAT.
enum class Recipe : u32 {
  Integer,
  Zero,  // of a vector register
  Ones,
  Pooled,  // the payload is an offset in the constants
  PoolAddress,
  Function,  // the payload is its number
  Global,
  StackArgument,  // the payload is an offset among them
  StackArgumentAddress,
};

// In a MachineInstr, `displacement` and `extra` are the place and number of its Args; of a Sequence, `displacement` is
// the place of its expansion. The `immediate` of a call is its callee, or kIndirect. `mode` holds `kTouchesFrame` and
// these bits.
inline constexpr u8 kPassesWideVectors = 2;  // a call or return with a ymm register in use
inline constexpr u8 kOnlyZeroOrSign = 4;     // a test of a register, whose user reads no other flag

// No stack holds more than either, so code that would need more only stops. Together they still fit a displacement.
inline constexpr u64 kLargestFrame = u64{1} << 30;
inline constexpr u64 kMostArgumentBytes = kLargestFrame - 4096;

struct MachineCode : SelectedCode {
  std::vector<Arg> args;  // where each would have a register, it has the position of a machine operand
  std::vector<Expansion> expansions;
  u32 outgoing_bytes = 0;   // for the stack arguments of calls
  u32 stack_alignment = 0;  // if the function must align its own stack, and so needs a frame pointer
  bool has_calls = false;
  bool has_tail_calls = false;
  bool has_wide_vectors = false;

  void clear();
  // Of something on the stack.
  void require_alignment(u32 alignment);
};

}  // namespace nx::x86
