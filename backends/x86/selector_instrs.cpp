// backends/x86/selector_instrs.cpp: adds machine instructions, and fits their operands to what the encodings allow.
#include "backends/x86/selector.h"
#include "support/check.h"

namespace nx::x86 {
namespace {

constexpr u32 kXmmBytes = 16;

bool takes_general_register(RmOperand rm) { return rm >= RmOperand::Gpr; }
bool writes_rm(Form form) { return form == Form::Store || form == Form::Extract || form == Form::MaskedStore; }

// Which of the inputs is the r/m operand.
u32 rm_position(Form form) {
  if (form == Form::Fused || form == Form::FusedVnni) return 2;
  return (is_destructive(form) && form != Form::ShiftImm) || form == Form::Compare ? 1 : 0;
}

}  // namespace

MachineInstr& Selector::emit(Opcode opcode, std::span<const Operand> operands, Condition condition) {
  MachineInstr& instr = code().add(static_cast<u16>(opcode));
  instr.condition = static_cast<u8>(condition);
  instr.displacement = static_cast<i32>(machine_.args.size());
  instr.extra = static_cast<u16>(operands.size());
  const auto add = [&](MachineOperand operand) {
    code().operands.push_back(operand);
    return static_cast<u8>(instr.operand_count++);
  };
  for (const Operand& operand : operands) {
    Arg& arg = machine_.args.emplace_back(operand.arg);
    if (operand.is_register()) {
      MachineOperand first = operand.first;
      if (operand.second || first.constraint == Constraint::Hinted)
        first.detail = static_cast<u8>(instr.operand_count + 1);
      arg.reg = add(first);
      if (operand.second) add(operands::use(operand.second));
    } else if (operand.is_memory()) {
      if (operand.first.vreg) arg.reg = add(operand.first);
      if (operand.second) arg.index = add(operands::use(operand.second));
      if (arg.anchor == Anchor::FrameObject) instr.mode |= kTouchesFrame;
    }
  }
  return instr;
}

VReg Selector::binary(Opcode opcode, u32 size, VReg a, const Operand& b) {
  const VReg result = new_gpr();
  emit(opcode, {inout(result, a, size), b});
  return result;
}

VReg Selector::multiply(VReg result, VReg value, i64 factor, u32 size) {
  if (factor == 2 || factor == 3 || factor == 5 || factor == 9) {
    emit(Opcode::Lea, {out(result, size), indexed(value, value, static_cast<u32>(factor - 1))});
  } else if (factor > 0 && std::has_single_bit(static_cast<u64>(factor))) {
    emit(Opcode::Shl, {inout(result, value, size), imm(std::countr_zero(static_cast<u64>(factor)))});
  } else if (fits_signed(factor, 32)) {
    emit(Opcode::ImulBy, {out(result, size), in_any(value, size), imm(factor)});
  } else {
    emit(Opcode::Imul, {inout(result, integer(factor), size), in_any(value, size)});
  }
  return result;
}

VReg Selector::load_vector(const Operand& from) {
  if (from.is_register()) return from.first.vreg;
  const u32 size = from.arg.size;
  const VReg result = new_vector(std::max(size, kXmmBytes));
  if (size >= 4) {
    emit(vector_load(size), {out(result, size), from});
  } else {
    const VReg bits = new_gpr();
    emit(Opcode::Movzx, {out(bits, 4), from});
    emit(Opcode::Movd, {out(result, 4), in(bits, 4)});
  }
  return result;
}

Operand Selector::fit_vector_input(const Operand& input, const OpcodeInfo& info, u32 width, bool is_rm) {
  if (input.is_immediate()) return input;
  const u32 size = is_rm ? rm_bytes(info, width) : width;
  if (is_rm && takes_general_register(info.rm)) {
    const u32 register_size = std::max(size, 4U);
    // Without VEX, xbyak encodes a conversion from memory as if that held 32 bits.
    const bool takes_memory = info.rm == RmOperand::Gpr && (info.rm_size != RmSize::Full || uses_vex(info, features()));
    if (input.is_register()) return in(input.first.vreg, register_size);
    if (takes_memory) return input.sized(size);
    const VReg loaded = new_gpr();
    emit(Opcode::Mov, {out(loaded, size), input.sized(size)});
    return in(loaded, register_size);
  }
  const bool takes_memory = is_rm && info.rm != RmOperand::Vec;
  if (input.is_memory()) {
    const bool needs_alignment = size == kXmmBytes && info.rm != RmOperand::Mem && !uses_vex(info, features());
    if (takes_memory && !needs_alignment) return input.sized(size);
    if (width >= kXmmBytes) return in(load_vector(input.sized(size)), size);
    return in(vector_into(new_vector(size), vector_load(size), size, {input}), size);
  }
  // Spill slots and pooled constants are aligned.
  const VReg vreg = input.first.vreg;
  const bool may_stay =
      takes_memory && input.first.constraint == Constraint::Any && code().vregs[vreg].kind.size >= size;
  return may_stay ? in_any(vreg, size) : in(vreg, size);
}

Operand Selector::vector_result(VReg result, const OpcodeInfo& info, u32 width) {
  u32 size = info.form == Form::Narrow ? width / 2 : width;
  bool is_general = info.reg == RegOperand::Gpr;
  if (writes_rm(info.form)) {
    size = rm_bytes(info, width);
    is_general = takes_general_register(info.rm);
  }
  if (is_general) return out(result ? result : new_gpr(), size == 8 ? 8 : 4);
  return out(result ? result : new_vector(std::max(size, kXmmBytes)), size);
}

VReg Selector::vector_into(VReg result, Opcode opcode, u32 width, std::initializer_list<Operand> inputs) {
  const OpcodeInfo& info = opcode_info(opcode);
  const bool is_stored = writes_rm(info.form) && inputs.begin()->is_memory();
  const bool has_result = !is_stored && info.form != Form::Compare;
  std::array<Operand, 5> list;
  NX_CHECK(inputs.size() < list.size());
  const std::span<Operand> fitted = std::span(list).subspan(1, inputs.size());
  std::copy(inputs.begin(), inputs.end(), fitted.begin());
  if (info.form == Form::Commutative && !fitted[1].is_memory() && (fitted[0].is_memory() || is_constant(fitted[0]))) {
    std::swap(fitted[0], fitted[1]);
  }
  for (u32 position = 0; position < fitted.size(); ++position) {
    const bool is_rm = position == rm_position(info.form) && !writes_rm(info.form);
    fitted[position] = is_stored && position == 0 ? fitted[0].sized(rm_bytes(info, width))
                                                  : fit_vector_input(fitted[position], info, width, is_rm);
  }
  if (!has_result) {
    emit(opcode, fitted);
    return {};
  }
  list[0] = vector_result(result, info, width);
  emit_with_vector_result(opcode, std::span(list).first(inputs.size() + 1));
  return list[0].first.vreg;
}

void Selector::emit_with_vector_result(Opcode opcode, std::span<Operand> list) {
  const OpcodeInfo& info = opcode_info(opcode);
  const VReg result = list[0].first.vreg;
  if (info.form == Form::Fused || info.form == Form::FusedVnni) {
    list[1] = inout(result, list[1].first.vreg, list[0].arg.size);
    emit(opcode, list.subspan(1));
    return;
  }
  const bool is_tied = is_destructive(info.form) && !uses_vex(info, features());
  if (is_tied) list[0].first = operands::tied(result, 1);
  if (is_tied && info.form == Form::Blend) list[3].first = operands::use_fixed(list[3].first.vreg, physical_xmm(0));
  // If the inputs change places, the first may be read from its spill slot.
  const bool commutes = is_tied && info.form == Form::Commutative && list[2].is_register() &&
                        list[2].first.constraint == Constraint::Any &&
                        code().vregs[list[1].first.vreg].kind.size >= list[2].arg.size;
  emit(opcode, list).commutative = commutes;
}

MachineInstr& Selector::sequence(Expansion expand, std::initializer_list<MachineOperand> operands, i64 immediate) {
  MachineInstr& instr = code().add(static_cast<u16>(Opcode::Sequence), operands);
  instr.displacement = static_cast<i32>(machine_.expansions.size());
  instr.immediate = immediate;
  machine_.expansions.push_back(expand);
  return instr;
}

void Selector::fixup(Condition condition, Expansion expand, std::initializer_list<MachineOperand> operands,
                     i64 immediate) {
  MachineInstr& instr = sequence(expand, operands, immediate);
  instr.opcode = static_cast<u16>(Opcode::Fixup);
  instr.condition = static_cast<u8>(condition);
}

}  // namespace nx::x86
