// backends/riscv/select_float.cpp: float arithmetic, and conversions between scalar types.
#include <bit>

#include "backends/riscv/selector.h"

namespace nx::riscv {
namespace {

using enum Opcode;

Opcode for_float(TypeId type, Opcode single) { return variant(single, type == kF64 ? 1 : 0); }

// From this magnitude on a float has no fraction, and may not fit an integer. The sign is copied for the sake of -0.
VReg round_to_whole(Selector& s, TypeId type, VReg x, Rounding rounding) {
  const VReg limit = s.constant(type, type == kF32 ? std::bit_cast<u32>(0x1p23F) : std::bit_cast<u64>(0x1p52));
  const VReg whole = s.op(for_float(type, FcvtFromLS), {s.op(for_float(type, FcvtLS), {x}, rounding)});
  const VReg signed_whole = s.op(for_float(type, FsgnjS), {whole, x});
  const VReg has_fraction = s.op(for_float(type, FltS), {s.op(for_float(type, FsgnjxS), {x, x}), limit});
  return s.choose({Beq, has_fraction}, x, signed_whole);
}

// The hardware saturates, but gives the largest integer for a NaN.
VReg float_to_integer(Selector& s, ValueId value, Opcode single) {
  const TypeId type = s.type_of(value);
  const VReg x = s.reg(value);
  const VReg converted = s.op(for_float(type, single), {x}, kRoundToZero);
  return s.op(And, {converted, s.op(Sub, {{}, s.op(for_float(type, FeqS), {x, x})})});
}

VReg integer_to_float(Selector& s, TypeId type, ValueId value, bool is_signed) {
  const bool is_word = s.type_of(value) == kI32;
  const Opcode single = is_word ? (is_signed ? FcvtFromWS : FcvtFromWuS) : (is_signed ? FcvtFromLS : FcvtFromLuS);
  return s.op(for_float(type, single), {s.low_bits(value)});
}

// Whether an i64 is the sign extension of its low word.
bool fits_a_word(const Selector& s, ValueId value) {
  const Instr* instr = s.body().definition(value);
  if (instr == nullptr) return false;
  const auto constant = [&] { return s.body().integer_constant(instr->inline_operands[1]); };
  switch (instr->op) {
    case Op::Sext: return true;
    case Op::Zext: return size_of(s.type_of(instr->inline_operands[0])) < 4;
    case Op::ShrS: return (constant().value_or(0) & 63) >= 32;
    case Op::ShrU: return (constant().value_or(0) & 63) > 32;
    case Op::And: return fits_unsigned(static_cast<u64>(constant().value_or(-1)), 31);
    default: return false;
  }
}

VReg truncate(Selector& s, TypeId type, ValueId value) {
  if (type != kI32 || fits_a_word(s, value)) return s.reg(value);
  const Instr* shift = s.match(value, Op::ShrU);
  if (shift != nullptr && s.body().integer_constant(shift->inline_operands[1]) == 32) {
    return s.op(Srai, {s.arg(shift->inline_operands[0])}, 32);
  }
  const Instr* sum = s.match(value, Op::Add);
  if (const std::optional<i64> addend = sum != nullptr ? s.immediate(sum->inline_operands[1]) : std::nullopt) {
    return s.op(Addiw, {s.arg(sum->inline_operands[0])}, *addend);
  }
  return s.op(Addiw, {s.arg(value)});
}

VReg reinterpret(Selector& s, TypeId to, ValueId value) {
  if (is_float(to) == is_float(s.type_of(value))) return s.reg(value);
  if (is_float(to)) return s.op(to == kF32 ? FmvWX : FmvDX, {s.low_bits(value)});
  return s.op(to == kI32 ? FmvXW : FmvXD, {s.reg(value)});
}

}  // namespace

VReg select_float(Selector& s, const Instr& instr) {
  const TypeId type = instr.type;
  const VReg a = s.reg(instr.inline_operands[0]);
  const VReg b = instr.operand_count > 1 ? s.reg(instr.inline_operands[1]) : a;
  const auto binary = [&](Opcode single) { return s.op(for_float(type, single), {a, b}); };
  switch (instr.op) {
    case Op::FAdd: return binary(FaddS);
    case Op::FSub: return binary(FsubS);
    case Op::FMul: return binary(FmulS);
    case Op::FDiv: return binary(FdivS);
    case Op::FNeg: return binary(FsgnjnS);
    case Op::FAbs: return binary(FsgnjxS);
    // `fmin` and `fmax` treat NaN and the zeros differently.
    case Op::FMin: return s.choose({Bne, s.op(for_float(type, FltS), {b, a})}, b, a);
    case Op::FMax: return s.choose({Bne, binary(FltS)}, b, a);
    case Op::FSqrt: return s.op(for_float(type, FsqrtS), {a});
    case Op::FFloor: return round_to_whole(s, type, a, kRoundDown);
    case Op::FCeil: return round_to_whole(s, type, a, kRoundUp);
    case Op::FTrunc: return round_to_whole(s, type, a, kRoundToZero);
    case Op::FRoundEven: return round_to_whole(s, type, a, kRoundToEven);
    case Op::FFma:
    case Op::FmaF32: return s.op(for_float(type, FmaddS), {a, b, s.reg(instr.inline_operands[2])});
    default: no_arm(instr);
  }
}

VReg select_convert(Selector& s, const Instr& instr) {
  const ValueId a = instr.inline_operands[0];
  const bool is_word = instr.type == kI32;
  switch (instr.op) {
    case Op::Copy:
    case Op::PtrToInt:
    case Op::IntToPtr: return s.reg(a);
    case Op::Sext: return s.sign_extended(a);
    case Op::Zext: return s.zero_extended(a);
    case Op::Trunc: return truncate(s, instr.type, a);
    case Op::Bitcast: return reinterpret(s, instr.type, a);
    case Op::IToF:
    case Op::UToF: return integer_to_float(s, instr.type, a, instr.op == Op::IToF);
    case Op::FToI: return float_to_integer(s, a, is_word ? FcvtWS : FcvtLS);
    case Op::FToU: return float_to_integer(s, a, is_word ? FcvtWuS : FcvtLuS);
    case Op::F32ToF64: return s.op(FcvtDS, {s.reg(a)});
    case Op::F64ToF32: return s.op(FcvtSD, {s.reg(a)});
    case Op::F16ToF32: return s.op(FcvtSH, {s.op(FmvHX, {s.low_bits(a)})});
    case Op::F32ToF16: return s.op(FmvXH, {s.op(FcvtHS, {s.reg(a)})});
    default: no_arm(instr);
  }
}

}  // namespace nx::riscv
