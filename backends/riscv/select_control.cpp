// backends/riscv/select_control.cpp: branches, switches, checks and traps.
#include "backends/riscv/selector.h"

namespace nx::riscv {
namespace {

using enum Opcode;

void add_branch(Selector& s, const Condition& condition, MachineBlockId taken, MachineBlockId otherwise) {
  s.conditional(Pseudo::Branch, condition);
  s.code().set_successors(s.code().current_block(), std::array{taken, otherwise});
}

Arg number(Selector& s, i64 value) { return value == 0 ? Arg() : Arg(s.integer(value)); }

void select_table_jump(Selector& s, const SwitchStep& step) {
  const u32 offset = s.machine().constants.add_zeros(TableEntry::kBytes * step.entries.size(), TableEntry::kBytes);
  const VReg table = s.pool_address(offset);
  const VReg entry =
      s.has(Feature::Zba) ? s.op(Sh2add, {step.index, table}) : s.op(Add, {s.op(Slli, {step.index}, 2), table});
  s.add(machine_opcode(Pseudo::JumpTable), {}, {s.op(Add, {s.load(Lw, {entry}), table})}, offset);
  s.code().set_successors(step.block, step.entries);
}

void select_switch_step(Selector& s, ValueId value, const SwitchStep& step) {
  if (step.kind == SwitchStep::Kind::Table) return select_table_jump(s, step);
  const bool is_below = step.kind == SwitchStep::Kind::Below;
  // A range without negative numbers holds the same values under either extension.
  const bool may_be_unsigned = !is_below && step.low >= 0 && size_of(s.type_of(value)) < 4;
  const VReg wide = may_be_unsigned ? s.zero_extended(value) : s.sign_extended(value);
  if (is_below || step.low == step.high) {
    return add_branch(s, {is_below ? Blt : Beq, wide, number(s, step.low)}, step.taken, step.otherwise);
  }
  const VReg distance = s.add_integer(wide, static_cast<i64>(-static_cast<u64>(step.low)));
  if (step.index) s.code().add_copy(step.index, distance);
  add_branch(s, {Bgeu, s.integer(static_cast<i64>(step.width())), step.index ? step.index : distance}, step.taken,
             step.otherwise);
}

void select_check(Selector& s, const Instr& instr) {
  const auto require = [&](ValueId value) {
    s.conditional(Pseudo::Check, s.condition(value)).immediate = Selector::site_of(instr);
  };
  const Instr* both = s.match(instr.inline_operands[0], Op::And);
  if (both == nullptr) return require(instr.inline_operands[0]);
  require(both->inline_operands[0]);
  require(both->inline_operands[1]);
}

void select_trap(Selector& s, const Instr& instr) {
  const FuncId routine = s.module().routine(instr.operand_count == 0 ? Routine::Trap : Routine::TrapWithText);
  if (!routine) return s.effect(Unimp);
  const VReg site = s.integer(Selector::site_of(instr));
  const std::span<const VReg> text = s.regs_of(s.body().operands(instr));
  s.code().add(machine_opcode(Pseudo::NoReturnCall), {operands::use_fixed(site, gpr(kA0))}).immediate = routine.index;
  for (u32 i = 0; i < text.size(); ++i) s.code().add_operand(operands::use_fixed(text[i], gpr(kA1 + i)));
}

}  // namespace

void select_control(Selector& s, const Instr& instr) {
  switch (instr.op) {
    case Op::Br: return s.code().add_jump(s.successor(0), s.regs_of(s.body().operands(instr)));
    case Op::BrCond: return add_branch(s, s.condition(instr.inline_operands[0]), s.successor(0), s.successor(1));
    case Op::Switch:
      return s.select_switch([&](const SwitchStep& step) { select_switch_step(s, instr.inline_operands[0], step); });
    case Op::Return: return select_return(s, instr);
    case Op::Call:
    case Op::CallIndirect:
    case Op::TailCall: return select_call(s, instr);
    case Op::Check: return select_check(s, instr);
    case Op::Trap: return select_trap(s, instr);
    case Op::Unreachable: return s.effect(Unimp);
    default: no_arm(instr);
  }
}

}  // namespace nx::riscv
