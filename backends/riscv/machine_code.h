// backends/riscv/machine_code.h: a selected function: what the selector hands to the allocator and the emitter.
#pragma once

#include "backends/common/emission_plan.h"
#include "backends/common/selected_code.h"
#include "backends/riscv/item.h"

namespace nx::riscv {

class Assembler;

// Writes out a sequence once its operands' registers are known.
using Expander = void (*)(Assembler& assembler, std::span<const u8> regs, i64 immediate);

// The machine opcodes that are no single instruction. The table's own follow them.
enum class Pseudo : u16 {
  Parameters = kFirstTargetOpcode,
  Branch,        // on the condition to the first successor, else to the second
  Check,         // unless the condition holds, traps at the site in `immediate`
  Select,        // if the condition holds, operand 2 replaces operand 1 in operand 0
  JumpTable,     // to operand 0; `immediate` is the offset of the table of its successors
  Call,          // `immediate` is the callee, or kIndirect
  TailCall,      // the same
  NoReturnCall,  // needs no frame
  Return,
  Sequence,  // `displacement` is the place of its expander
  End,
};

constexpr u16 machine_opcode(Pseudo pseudo) { return static_cast<u16>(pseudo); }
constexpr u16 machine_opcode(Opcode opcode) { return static_cast<u16>(Pseudo::End) + static_cast<u16>(opcode); }

// In a MachineInstr, `extra` says in four bits for each register of the syntax, or of the condition, where it comes
// from: a machine operand by its position, or one of these. With the last two, `displacement` is which one.
enum Source : u8 { kFromZero = 13, kFromFrameObject, kFromGlobal };
inline constexpr u32 kSourceBits = 4;

// `condition` is the Opcode of a branch, or else the Fit of a vector instruction whose shape is in `size` and `scale`.
// The length of a partial one is its last operand. `mode` holds kTouchesFrame and this.
inline constexpr u8 kIsMasked = 2;

// How the emitter makes a constant: the tag of a VL_REMAT.
enum class Recipe : u32 {
  Integer,
  Single,  // the payload is the bits of a float
  Double,
  Pooled,  // the payload is an offset in the constants
  PooledSingle,
  PoolAddress,
  Function,  // the payload is its number
  Global,
  // A vector with the payload in each lane. The tag is this plus the lane's bytes.
  Splat = 16,
  // A vector in the constants, in the same way.
  PooledVector = 32,
};

// The frame objects that every function has: the stack arguments of its calls, and its own.
inline constexpr u32 kOutgoingArguments = 0;
inline constexpr u32 kIncomingArguments = 1;
inline constexpr u32 kStackAlignment = 16;

struct MachineCode : SelectedCode {
  std::vector<Expander> expanders;
};

}  // namespace nx::riscv
