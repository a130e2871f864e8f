// backends/x86/select_float.cpp: scalar floats, and conversions between scalar types.
#include "backends/x86/assembler.h"
#include "backends/x86/scalar_arms.h"

namespace nx::x86 {
namespace {

// The immediates of `roundsd`, with the bit that keeps it from signalling.
enum ScalarRounding : u8 { kToNearest = 8, kDownward = 9, kUpward = 10, kTowardZero = 11 };

void emit_scalar(Selector& s, const Instr& instr, Opcode single, Opcode twice, std::initializer_list<Operand> inputs) {
  s.vector_into(s.reg(instr.result), instr.type == kF32 ? single : twice, size_of(instr.type), inputs);
}

void select_arithmetic(Selector& s, const Instr& instr, Opcode single, Opcode twice) {
  ValueId a = instr.inline_operands[0];
  ValueId b = instr.inline_operands[1];
  // `minsd` gives its second operand unless the first is less.
  if (instr.op == Op::FMin || instr.op == Op::FMax) std::swap(a, b);
  emit_scalar(s, instr, single, twice, {s.source(a), s.source(b)});
}

void select_sign_change(Selector& s, const Instr& instr, Opcode opcode) {
  const u64 sign = u64{1} << (bit_width(instr.type) - 1);
  const VReg result = s.reg(instr.result);
  const VReg input = s.reg(instr.inline_operands[0]);
  const VReg mask = s.constant(vector_type(instr.type, 16), opcode == Opcode::Xorps ? sign : sign - 1);
  s.vector_into(result, opcode, 16, {input, mask});
}

void select_rounding(Selector& s, const Instr& instr, ScalarRounding rounding) {
  const VReg input = s.reg(instr.inline_operands[0]);
  emit_scalar(s, instr, Opcode::Roundss, Opcode::Roundsd, {input, input, imm(rounding)});
}

void select_fused(Selector& s, const Instr& instr) {
  ValueId a = instr.inline_operands[0];
  ValueId b = instr.inline_operands[1];
  const ValueId addend = instr.inline_operands[2];
  if (s.body().is_constant(a) || s.fusable_load(a) != nullptr) std::swap(a, b);
  if (s.body().is_constant(addend) || s.fusable_load(addend) != nullptr) {
    return emit_scalar(s, instr, Opcode::Fmadd213ss, Opcode::Fmadd213sd, {s.reg(a), s.reg(b), s.source(addend)});
  }
  emit_scalar(s, instr, Opcode::Fmadd231ss, Opcode::Fmadd231sd, {s.reg(addend), s.reg(a), s.source(b)});
}

// The conversion gave MIN, which is right only for a negative input. The operands are the result, its input, the float
// and a temporary; `sizes` is 16 times the float's size plus the result's.
void saturate_conversion(Assembler& assembler, std::span<const Arg> args, i64 sizes) {
  const Arg result = args[0].sized(static_cast<u32>(sizes % 16));
  const Arg input = args[2].sized(static_cast<u32>(sizes / 16));
  const Label done = assembler.new_label();
  const Label not_positive = assembler.new_label();
  assembler.zero(args[3]);
  assembler.emit(input.size == 4 ? Opcode::Ucomiss : Opcode::Ucomisd, {input, args[3].sized(input.size)});
  assembler.jump(not_positive, Condition::BelowOrEqual);
  assembler.emit(Opcode::Not, {result});
  assembler.bind(not_positive);
  assembler.jump(done, Condition::NoParity);
  assembler.zero(result);
  assembler.bind(done);
}

void select_float_to_integer(Selector& s, const Instr& instr) {
  using namespace operands;
  const u32 size = size_of(instr.type);
  const u32 from = size_of(s.type_of(instr.inline_operands[0]));
  const VReg input = s.reg(instr.inline_operands[0]);
  const VReg truncated = s.vector(from == 4 ? Opcode::Cvttss2si : Opcode::Cvttsd2si, size, {input});
  s.emit(Opcode::Cmp, {in(truncated, size), imm(1)});  // overflows only for MIN
  s.fixup(Condition::Overflow, saturate_conversion,
          {tied(s.reg(instr.result), 1), use(truncated), use(input), temp(s.new_vector(16))}, 16 * from + size);
}

// The instruction keeps the rest of its first input. A zero there is no dependency.
void select_integer_to_float(Selector& s, const Instr& instr) {
  const VReg result = s.reg(instr.result);
  const u32 size = size_of(s.type_of(instr.inline_operands[0]));
  const Operand input = s.source(instr.inline_operands[0]);
  const Opcode opcode = instr.type == kF32 ? Opcode::Cvtsi2ss : Opcode::Cvtsi2sd;
  s.vector_into(result, opcode, size, {s.constant(instr.type, 0), input});
}

// The first input only fills the upper lanes. Without AVX it is tied to the result, and so copied only as far as that
// reaches: half of an f64.
void select_float_to_float(Selector& s, const Instr& instr) {
  const VReg input = s.reg(instr.inline_operands[0]);
  const bool would_be_cut = instr.type == kF32 && !s.features().has(Feature::Avx);
  emit_scalar(s, instr, Opcode::Cvtsd2ss, Opcode::Cvtss2sd, {would_be_cut ? s.constant(kF32, 0) : input, input});
}

void select_bitcast(Selector& s, const Instr& instr) {
  const ValueId input = instr.inline_operands[0];
  const u32 size = size_of(instr.type);
  const RegClass to = register_kind(instr.type).reg_class;
  if (to == register_kind(s.type_of(input)).reg_class) return s.bind(instr.result, s.reg(input));
  const Operand from = s.source(input);
  if (from.is_memory()) {
    s.emit(to == RegClass::Int ? Opcode::Mov : vector_load(size), {out(s.reg(instr.result), size), from});
  } else if (to == RegClass::Int) {
    s.vector_into(s.reg(instr.result), size == 4 ? Opcode::MovdOut : Opcode::MovqOut, size, {from});
  } else {
    s.vector_into(s.reg(instr.result), size == 4 ? Opcode::Movd : Opcode::Movq, size, {from});
  }
}

void select_half_conversion(Selector& s, const Instr& instr) {
  const ValueId input = instr.inline_operands[0];
  if (instr.op == Op::F32ToF16) {
    s.vector_into(s.reg(instr.result), Opcode::MovdOut, 4, {s.vector(Opcode::Cvtps2ph, 16, {s.reg(input), imm(0)})});
    return;
  }
  // A broadcast is the only load of two bytes that does not merge them into a register.
  const bool is_loaded = s.has(Feature::Avx2) && s.fusable_load(input) != nullptr;
  const VReg half =
      is_loaded ? s.vector(Opcode::Pbroadcastw, 16, {s.source(input)}) : s.vector(Opcode::Movd, 4, {s.reg(input)});
  s.vector_into(s.reg(instr.result), Opcode::Cvtph2ps, 16, {half});
}

}  // namespace

void select_float(Selector& s, const Instr& instr) {
  switch (instr.op) {
    case Op::FAdd: return select_arithmetic(s, instr, Opcode::Addss, Opcode::Addsd);
    case Op::FSub: return select_arithmetic(s, instr, Opcode::Subss, Opcode::Subsd);
    case Op::FMul: return select_arithmetic(s, instr, Opcode::Mulss, Opcode::Mulsd);
    case Op::FDiv: return select_arithmetic(s, instr, Opcode::Divss, Opcode::Divsd);
    case Op::FMin: return select_arithmetic(s, instr, Opcode::Minss, Opcode::Minsd);
    case Op::FMax: return select_arithmetic(s, instr, Opcode::Maxss, Opcode::Maxsd);
    case Op::FNeg: return select_sign_change(s, instr, Opcode::Xorps);
    case Op::FAbs: return select_sign_change(s, instr, Opcode::Andps);
    case Op::FSqrt: {
      const VReg input = s.reg(instr.inline_operands[0]);
      return emit_scalar(s, instr, Opcode::Sqrtss, Opcode::Sqrtsd, {input, input});
    }
    case Op::FFloor: return select_rounding(s, instr, kDownward);
    case Op::FCeil: return select_rounding(s, instr, kUpward);
    case Op::FTrunc: return select_rounding(s, instr, kTowardZero);
    case Op::FRoundEven: return select_rounding(s, instr, kToNearest);
    case Op::FFma:
    case Op::FmaF32: return select_fused(s, instr);
    default: no_arm(instr);
  }
}

void select_convert(Selector& s, const Instr& instr) {
  const ValueId input = instr.inline_operands[0];
  switch (instr.op) {
    case Op::Copy:
    case Op::Trunc:
    case Op::PtrToInt:
    case Op::IntToPtr: return s.bind(instr.result, s.reg(input));
    case Op::Sext: return s.bind(instr.result, s.sign_extended(input, work_size(instr.type)));
    case Op::Zext: return s.bind(instr.result, s.zero_extended(input, 8));
    case Op::Bitcast: return select_bitcast(s, instr);
    case Op::IToF: return select_integer_to_float(s, instr);
    case Op::FToI: return select_float_to_integer(s, instr);
    case Op::F32ToF64:
    case Op::F64ToF32: return select_float_to_float(s, instr);
    case Op::F16ToF32:
    case Op::F32ToF16: return select_half_conversion(s, instr);
    default: no_arm(instr);
  }
}

}  // namespace nx::x86
