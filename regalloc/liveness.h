// regalloc/liveness.h: where each value is live, where it is mentioned, and which registers the code itself takes.
#pragma once

#include "regalloc/allocator.h"
#include "regalloc/occupancy.h"

namespace nx {

struct LiveRange {
  Position from = 0;
  Position to = 0;
  u32 value = 0;
};

// One definition of a virtual register, one temporary, or one stretch of code over which a constant is worth keeping.
struct LiveValue {
  LiveRange home;           // its range in the block that defines it; `home.from` is the definition
  u32 constant = kNoIndex;  // its place in `MachineFunction::constants`
  RegKind kind;
  PhysReg hint = PhysReg::None;  // the register of a fixed operand
  bool is_used = false;
  std::span<LiveRange> ranges;  // in order
};

enum class Need : u8 {
  Register,
  Anywhere,  // includes the fixed operands and tied inputs, which a move serves
  Transfer,  // a block parameter or a jump's argument
};

// A value stays in one place throughout a mention.
struct Mention {
  Position at = 0;
  u32 value = 0;
  u32 operand = 0;  // in `Allocation::operands`; after the instructions' come the function's `params`
  u8 length = 1;
  Need need = Need::Register;
  bool defines = false;

  Position end() const { return at + length; }
};

// A definition that would like the register of an input. All three are indices of mentions.
struct Tie {
  u32 result = 0;
  u32 input = 0;
  u32 other_input = kNoIndex;  // one that may change places with `input`
};

struct Liveness {
  std::span<LiveValue> values;  // in the order of their definitions
  std::span<Mention> mentions;  // in the order of their instructions
  std::span<Tie> ties;
  std::span<u32> param_values;  // parallel to the function's `params`; `kNoIndex` for a constant argument
  Occupancy fixed;              // clobbers and fixed operands
};

// Operands that are constants and need no register get their final location in `locations`.
Liveness analyze_liveness(const MachineFunction& function, const Flow& flow, u32 class_count, AllocationEffort effort,
                          std::span<ValueLoc> locations, Arena& arena);

// Whether use `index` is simply read from the register of a tied operand 0, whose input has the same value.
inline bool shares_tied_register(std::span<const MachineOperand> list, u32 index) {
  const MachineOperand& result = list[0];
  const auto is_tied_to_it = [&](const MachineOperand& other) { return other.is_tied() && other.detail == index; };
  return result.constraint == Constraint::Tied && list[index].role == OperandRole::Use &&
         list[index].constraint != Constraint::Fixed && list[index].vreg == list[result.detail].vreg &&
         std::none_of(list.begin() + 1, list.end(), is_tied_to_it);
}

}  // namespace nx
