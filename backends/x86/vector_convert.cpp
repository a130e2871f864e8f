// backends/x86/vector_convert.cpp: the arms that change the type of a vector's lanes.
#include "backends/x86/vector_code.h"

namespace nx::x86 {
namespace {

Opcode extension_opcode(bool is_signed, u32 from_bytes, u32 to_bytes) {
  using enum Opcode;
  constexpr std::array<LaneOpcodes, 3> kSigned{{{kNoOpcode, Pmovsxbw, Pmovsxbd, Pmovsxbq},
                                                {kNoOpcode, kNoOpcode, Pmovsxwd, Pmovsxwq},
                                                {kNoOpcode, kNoOpcode, kNoOpcode, Pmovsxdq}}};
  constexpr std::array<LaneOpcodes, 3> kUnsigned{{{kNoOpcode, Pmovzxbw, Pmovzxbd, Pmovzxbq},
                                                  {kNoOpcode, kNoOpcode, Pmovzxwd, Pmovzxwq},
                                                  {kNoOpcode, kNoOpcode, kNoOpcode, Pmovzxdq}}};
  return for_lane_bytes((is_signed ? kSigned : kUnsigned)[from_bytes / 2], to_bytes);
}

// Before SSE4.1: each step interleaves the lanes with zeros, or with their signs.
VReg extend_by_unpacking(VectorCode code, bool is_signed, u32 from_bytes, u32 to_bytes, VReg x) {
  using enum Opcode;
  for (u32 bytes = from_bytes; bytes < to_bytes; bytes *= 2) {
    const Opcode greater = for_lane_bytes({Pcmpgtb, Pcmpgtw, Pcmpgtd, kNoOpcode}, bytes);
    x = code(for_lane_bytes(kUnpackLow, bytes), {x, is_signed ? code(greater, {code.zero(), x}) : code.zero()});
  }
  return x;
}

VReg extend_lanes(VectorCode code, bool is_signed, u32 to_bytes, ValueId x) {
  const u32 from_bytes = size_of(lane_type(code.s.type_of(x)));
  if (!code.s.has(Feature::Sse41)) return extend_by_unpacking(code, is_signed, from_bytes, to_bytes, code.s.reg(x));
  return code(extension_opcode(is_signed, from_bytes, to_bytes),
              {first_bytes(code.s, x, code.width / to_bytes * from_bytes)});
}

// The instruction gives the least integer for a NaN and for either overflow.
VReg floats_to_integers(VectorCode code, VReg x) {
  using enum Opcode;
  const VReg too_large = code(Cmpps, {code.repeated(kF32, std::bit_cast<u32>(0x1p31F)), x, imm(kFloatAtMost)});
  const VReg numbers = code(Cmpps, {x, x, imm(kFloatOrdered)});
  return code(Pand, {code(Pxor, {code(Cvttps2dq, {x}), too_large}), numbers});
}

// To `f32` or `i32`, in the first lanes of 16 bytes.
VReg narrow_doubles(Selector& s, TypeId to, ValueId doubles) {
  using enum Opcode;
  const VectorCode code{s, size_of(s.type_of(doubles))};
  const VReg result = s.new_vector(16);
  if (to == kF32) return s.vector_into(result, Cvtpd2ps, code.width, {s.source(doubles)});
  const VReg x = s.reg(doubles);
  const VReg numbers = code(Andps, {code(Cmppd, {x, x, imm(kFloatOrdered)}), x});
  const VReg clamped = code(Minpd, {numbers, code.repeated(kF64, std::bit_cast<u64>(0x1p31 - 1))});
  return s.vector_into(result, Cvttpd2dq, code.width, {clamped});
}

VReg narrow_double_pair(VectorCode code, TypeId to, ValueId a, ValueId b) {
  const VReg first = narrow_doubles(code.s, to, a);
  const VReg second = narrow_doubles(code.s, to, b);
  return code.width == 32 ? join_halves(code.s, first, second) : code(Opcode::Punpcklqdq, {first, second});
}

// The instructions pack each 16 bytes on their own.
VReg pack_lanes(VectorCode code, Opcode opcode, ValueId a, ValueId b) {
  const VReg packed = code(opcode, {code.s.reg(a), code.s.source(b)});
  return code.width == 32 ? code(Opcode::Permq, {packed, picks(0, 2, 1, 3)}) : packed;
}

}  // namespace

VReg select_vector_conversion(Selector& s, const Instr& instr) {
  using enum Opcode;
  const VectorCode code{s, size_of(instr.type)};
  const ValueId a = instr.inline_operands[0];
  const ValueId b = instr.inline_operands[1];
  const TypeId to = lane_type(instr.type);
  const auto widen = [&](Opcode opcode) { return code(opcode, {first_bytes(s, a, code.width / 2)}); };
  switch (instr.op) {
    case Op::VSext:
    case Op::VSextLow: return extend_lanes(code, true, size_of(to), a);
    case Op::VZext:
    case Op::VZextLow: return extend_lanes(code, false, size_of(to), a);
    case Op::VIToF:
    case Op::VIToFLow: return to == kF32 ? code(Cvtdq2ps, {s.source(a)}) : widen(Cvtdq2pd);
    case Op::VF32ToF64:
    case Op::VF32ToF64Low: return widen(Cvtps2pd);
    case Op::VF16ToF32: return widen(Cvtph2ps);
    case Op::VFToI:
    case Op::VF64ToF32:
      return lane_type(s.type_of(a)) == kF32 ? floats_to_integers(code, s.reg(a)) : narrow_doubles(s, to, a);
    case Op::VFToIPair:
    case Op::VF64ToF32Pair: return narrow_double_pair(code, to, a, b);
    case Op::VNarrowSatSS: return pack_lanes(code, to == kI8 ? Packsswb : Packssdw, a, b);
    case Op::VNarrowSatSU: return pack_lanes(code, to == kI8 ? Packuswb : Packusdw, a, b);
    default: no_arm(instr);
  }
}

}  // namespace nx::x86
