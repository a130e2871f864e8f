// backends/x86/select_bits.cpp: shifts, rotations and counts of bits.
#include "backends/x86/scalar_arms.h"

namespace nx::x86 {
namespace {

struct ShiftOpcodes {
  Opcode classic;
  Opcode flagless;  // BMI2's, which takes its count in any register
};

ShiftOpcodes shift_opcodes(Op op) {
  if (op == Op::Shl) return {Opcode::Shl, Opcode::Shlx};
  if (op == Op::ShrS) return {Opcode::Sar, Opcode::Sarx};
  if (op == Op::ShrU) return {Opcode::Shr, Opcode::Shrx};
  return {op == Op::Rotl ? Opcode::Rol : Opcode::Ror, Opcode::Rorx};
}

// The processor takes a count modulo 32 or 64 by itself, which also suits every rotation.
VReg shift_count(Selector& s, ValueId count, u32 bits, bool rotates) {
  if (bits < 32 && !rotates) return s.binary(Opcode::And, 4, s.reg(count), imm(bits - 1));
  const Instr* masking = s.match(count, Op::And);
  if (masking == nullptr || (~s.immediate(masking->inline_operands[1]).value_or(0) & (bits - 1)) != 0) {
    return s.reg(count);
  }
  return s.reg(masking->inline_operands[0]);
}

void shift_by_constant(Selector& s, const Instr& instr, VReg input, u32 size, u32 count) {
  const VReg result = s.reg(instr.result);
  const ShiftOpcodes opcodes = shift_opcodes(instr.op);
  if (opcodes.flagless == Opcode::Rorx && size >= 4 && s.has(Feature::Bmi2)) {
    const u32 right = instr.op == Op::Rotr ? count : -count & (8 * size - 1);
    s.emit(Opcode::Rorx, {out(result, size), in_any(input, size), imm(right)});
  } else if (instr.op == Op::Shl && count == 1) {
    s.multiply(result, input, 2, size);
  } else {
    s.emit(opcodes.classic, {inout(result, input, size), imm(count)});
  }
}

// `bswap64(x) >> 32` reverses the low half.
bool select_long_swap(Selector& s, const Instr& shift) {
  const Instr* swap = s.match(shift.inline_operands[0], Op::Bswap64);
  if (swap == nullptr || shift.op != Op::ShrU || s.immediate(shift.inline_operands[1]) != 32) return false;
  s.emit(Opcode::Bswap, {inout(s.reg(shift.result), s.reg(swap->inline_operands[0]), 4)});
  return true;
}

// For a zero, `bsr` and `bsf` only set the zero flag.
void count_zeros_by_scan(Selector& s, const Instr& instr, bool is_leading) {
  const u32 size = size_of(instr.type);
  const u32 bits = bit_width(instr.type);
  const VReg found = s.new_gpr();
  const VReg position = is_leading ? s.new_gpr() : s.reg(instr.result);
  s.emit(is_leading ? Opcode::Bsr : Opcode::Bsf, {out(found, size), s.source(instr.inline_operands[0])});
  s.emit(Opcode::Cmov, {inout(position, found, 4), in(s.integer(is_leading ? 2 * bits - 1 : bits), 4)},
         Condition::Equal);
  if (is_leading) s.emit(Opcode::Xor, {inout(s.reg(instr.result), position, 4), imm(bits - 1)});
}

}  // namespace

void select_shift(Selector& s, const Instr& instr) {
  if (select_long_swap(s, instr)) return;
  const ValueId value = instr.inline_operands[0];
  const u32 bits = bit_width(instr.type);
  const bool rotates = instr.op == Op::Rotl || instr.op == Op::Rotr;
  const u32 size = rotates ? size_of(instr.type) : work_size(instr.type);
  const VReg input = instr.op == Op::ShrS   ? s.sign_extended(value, size)
                     : instr.op == Op::ShrU ? s.zero_extended(value, size)
                                            : s.reg(value);
  if (const std::optional<i64> count = s.body().integer_constant(instr.inline_operands[1])) {
    return shift_by_constant(s, instr, input, size, static_cast<u32>(*count) & (bits - 1));
  }
  const VReg count = shift_count(s, instr.inline_operands[1], bits, rotates);
  const ShiftOpcodes opcodes = shift_opcodes(instr.op);
  if (s.has(Feature::Bmi2) && !rotates) {
    s.emit(opcodes.flagless, {out(s.reg(instr.result), size), in_any(input, size), in(count, size)});
  } else {
    s.emit(opcodes.classic, {inout(s.reg(instr.result), input, size), in_fixed(count, Rcx, 1)});
  }
}

void select_bit_count(Selector& s, const Instr& instr) {
  const bool is_leading = instr.op == Op::Clz32 || instr.op == Op::Clz64;
  const bool is_trailing = instr.op == Op::Ctz32 || instr.op == Op::Ctz64;
  const Opcode opcode = is_leading ? Opcode::Lzcnt : is_trailing ? Opcode::Tzcnt : Opcode::Popcnt;
  if (!s.has(opcode_info(opcode).feature)) return count_zeros_by_scan(s, instr, is_leading);
  s.emit(opcode, {out(s.reg(instr.result), size_of(instr.type)), s.source(instr.inline_operands[0])});
}

}  // namespace nx::x86
