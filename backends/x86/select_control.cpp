// backends/x86/select_control.cpp: jumps, branches, checks and traps.
#include "backends/x86/scalar_arms.h"

namespace nx::x86 {
namespace {

constexpr u32 kMostCheckSplits = 3;

// Two jumps that are never taken cost less than two bools and their conjunction.
void check_that(Selector& s, ValueId value, i64 site, u32 splits_left) {
  if (s.immediate(value) == 1) return;
  if (const Instr* both = s.match(value, Op::And); both != nullptr && splits_left > 0) {
    check_that(s, both->inline_operands[0], site, splits_left - 1);
    return check_that(s, both->inline_operands[1], site, splits_left - 1);
  }
  const Condition failure = opposite(select_condition(s, value));
  s.emit(Opcode::Check, {}, failure).immediate = site;
}

void select_trap(Selector& s, const Instr& instr) {
  const bool has_text = instr.operand_count != 0;
  const FuncId routine = s.module().routine(has_text ? Routine::TrapWithText : Routine::Trap);
  if (!routine) {
    s.emit(Opcode::Ud2);
    return;
  }
  s.emit(Opcode::Trap).immediate = routine.index;
  add_implicit(s, {operands::use_fixed(s.integer(Selector::site_of(instr)), physical(Rdi))});
  if (!has_text) return;
  add_implicit(s, {operands::use_fixed(s.reg(instr.inline_operands[0]), physical(Rsi)),
                   operands::use_fixed(s.reg(instr.inline_operands[1]), physical(Rdx))});
}

}  // namespace

void emit_branch(Selector& s, Condition condition, MachineBlockId taken, MachineBlockId otherwise) {
  s.emit(Opcode::Branch, {}, condition);
  s.code().set_successors(s.code().current_block(), std::array{taken, otherwise});
}

void select_control(Selector& s, const Instr& instr) {
  switch (instr.op) {
    case Op::Br: return s.code().add_jump(s.successor(0), s.regs_of(s.body().operands(instr)));
    case Op::BrCond:
      return emit_branch(s, select_condition(s, instr.inline_operands[0]), s.successor(0), s.successor(1));
    case Op::Switch: return select_switch(s, instr);
    case Op::Return: return select_return(s, instr);
    case Op::Call:
    case Op::CallIndirect:
    case Op::TailCall: return select_call(s, instr);
    case Op::Check: return check_that(s, instr.inline_operands[0], Selector::site_of(instr), kMostCheckSplits);
    case Op::Trap: return select_trap(s, instr);
    case Op::Unreachable: s.emit(Opcode::Ud2); return;
    default: no_arm(instr);
  }
}

}  // namespace nx::x86
