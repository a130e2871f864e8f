// backends/x86/scalar_arms.h: what the scalar arms share beyond the selector.
#pragma once

#include "backends/x86/selector.h"

namespace nx::x86 {

// Narrow integers are worked on in 32 bits.
inline u32 work_size(TypeId type) { return std::max(size_of(type), 4U); }
inline Operand in_fixed(VReg vreg, Gpr reg, u32 size = 8) {
  return sized_operand(operands::use_fixed(vreg, physical(reg)), size);
}
// Tells the allocator of registers that the instruction added last uses without naming them.
inline void add_implicit(Selector& s, std::initializer_list<MachineOperand> list, u32 clobbered_gprs = 0) {
  for (const MachineOperand& operand : list) s.code().add_operand(operand);
  if (clobbered_gprs != 0) s.code().instrs.back().clobbers = s.code().clobber_set(RegSet::of(clobbered_gprs));
}

// A value as an r/m operand of its work size.
Operand work_source(Selector& s, ValueId value);

// Sets the flags from a bool, and gives the condition under which it is true.
Condition select_condition(Selector& s, ValueId value);
// The same, but never a condition that takes two jumps.
Condition select_simple_condition(Selector& s, ValueId value);

void select_shift(Selector& s, const Instr& instr);
void select_division(Selector& s, const Instr& instr);
void select_high_product(Selector& s, const Instr& instr);
void select_bit_count(Selector& s, const Instr& instr);
void select_choice(Selector& s, const Instr& instr);
void select_switch(Selector& s, const Instr& instr);
void select_parameters(Selector& s);
void select_call(Selector& s, const Instr& instr);
void select_return(Selector& s, const Instr& instr);

// Ends the current machine block.
void emit_branch(Selector& s, Condition condition, MachineBlockId taken, MachineBlockId otherwise);

}  // namespace nx::x86
