// backends/x86/vector_arithmetic.cpp: lane-by-lane arithmetic: the table of instructions, and sequences for its gaps.
#include "backends/x86/vector_code.h"

namespace nx::x86 {
namespace {

LaneOpcodes lane_opcodes(Op op) {
  using enum Opcode;
  constexpr Opcode kNo = kNoOpcode;
  switch (op) {
    case Op::VAdd: return {Paddb, Paddw, Paddd, Paddq};
    case Op::VSub: return {Psubb, Psubw, Psubd, Psubq};
    case Op::VMul: return {kNo, Pmullw, Pmulld, kNo};
    case Op::VAnd: return {Pand, Pand, Pand, Pand};
    case Op::VOr: return {Por, Por, Por, Por};
    case Op::VXor: return {Pxor, Pxor, Pxor, Pxor};
    case Op::VEq: return {Pcmpeqb, Pcmpeqw, Pcmpeqd, Pcmpeqq};
    case Op::VAbs: return {Pabsb, Pabsw, Pabsd, kNo};
    case Op::VApplySign: return {Psignb, Psignw, Psignd, kNo};
    case Op::VMinS: return {Pminsb, Pminsw, Pminsd, kNo};
    case Op::VMaxS: return {Pmaxsb, Pmaxsw, Pmaxsd, kNo};
    case Op::VMinU: return {Pminub, Pminuw, Pminud, kNo};
    case Op::VMaxU: return {Pmaxub, Pmaxuw, Pmaxud, kNo};
    case Op::VAddSatS: return {Paddsb, Paddsw, kNo, kNo};
    case Op::VSubSatS: return {Psubsb, Psubsw, kNo, kNo};
    case Op::VAddSatU: return {Paddusb, Paddusw, kNo, kNo};
    case Op::VSubSatU: return {Psubusb, Psubusw, kNo, kNo};
    case Op::VShl: return {kNo, Psllw, Pslld, Psllq};
    case Op::VShrU: return {kNo, Psrlw, Psrld, Psrlq};
    case Op::VShrS: return {kNo, Psraw, Psrad, kNo};
    case Op::VDotPairs: return {kNo, Pmaddwd, kNo, kNo};
    case Op::VDotPairsU8: return {Pmaddubsw, kNo, kNo, kNo};
    case Op::VFAdd: return {kNo, kNo, Addps, Addpd};
    case Op::VFSub: return {kNo, kNo, Subps, Subpd};
    case Op::VFMul: return {kNo, kNo, Mulps, Mulpd};
    case Op::VFDiv: return {kNo, kNo, Divps, Divpd};
    case Op::VFSqrt: return {kNo, kNo, Sqrtps, Sqrtpd};
    case Op::VShlLanes: return {kNo, kNo, Psllvd, Psllvq};
    case Op::VShrULanes: return {kNo, kNo, Psrlvd, Psrlvq};
    case Op::VShrSLanes: return {kNo, kNo, Psravd, kNo};
    default: return {kNo, kNo, kNo, kNo};
  }
}

LaneOpcodes shifts_by_immediate(Op op) {
  using enum Opcode;
  if (op == Op::VShl) return {kNoOpcode, PsllwBy, PslldBy, PsllqBy};
  if (op == Op::VShrU) return {kNoOpcode, PsrlwBy, PsrldBy, PsrlqBy};
  return {kNoOpcode, PsrawBy, PsradBy, kNoOpcode};
}

// SSE2 multiplies only the even 32-bit lanes.
VReg multiply_without_pmulld(VectorCode code, VReg a, VReg b) {
  using enum Opcode;
  const VReg even = code(Pmuludq, {a, b});
  const VReg odd = code(Pmuludq, {code(Pshufd, {a, picks(1, 1, 3, 3)}), code(Pshufd, {b, picks(1, 1, 3, 3)})});
  return code(Pshufd, {code(Shufps, {even, odd, picks(0, 2, 0, 2)}), picks(0, 2, 1, 3)});
}

VReg negative_lanes(VectorCode code, TypeId lane, VReg x) {
  return code(lane == kI32 ? Opcode::Pcmpgtd : Opcode::Pcmpgtq, {code.zero(), x});
}

// A signed sum overflows where its sign differs from that of both terms.
VReg saturate_wide_lanes(VectorCode code, bool adds, TypeId lane, VReg a, VReg b) {
  using enum Opcode;
  const VReg wrapped = code(lane_opcode(adds ? Op::VAdd : Op::VSub, lane), {a, b});
  const VReg overflow = code(Pand, {code(Pxor, {wrapped, a}), code(Pxor, {adds ? wrapped : a, b})});
  const VReg limit = code(Pxor, {negative_lanes(code, lane, a), code.repeated(lane, low_mask(bit_width(lane) - 1))});
  return code(Pblendvb, {wrapped, limit, negative_lanes(code, lane, overflow)});
}

}  // namespace

Opcode lane_opcode(Op op, TypeId type) { return for_lane(lane_opcodes(op), type); }

VReg combine_lanes(VectorCode code, Op op, TypeId lane, const Operand& a, const Operand& b) {
  const Opcode opcode = lane_opcode(op, lane);
  if (opcode != kNoOpcode && code.s.has(opcode_info(opcode).feature)) return code(opcode, {a, b});
  if (op == Op::VEq) {
    const VReg halves = code(Opcode::Pcmpeqd, {a, b});
    return code(Opcode::Pand, {code(Opcode::Pshufd, {halves, picks(1, 0, 3, 2)}), halves});
  }
  const VReg first = code.s.load_vector(a);
  const VReg second = code.s.load_vector(b);
  if (op != Op::VMul) return saturate_wide_lanes(code, op == Op::VAddSatS, lane, first, second);
  return lane == kI32 ? multiply_without_pmulld(code, first, second)
                      : multiply_words(code, first, false, second, false);
}

VReg multiply_words(VectorCode code, VReg a, bool a_is_short, VReg b, bool b_is_short) {
  using enum Opcode;
  const auto upper_times = [&](VReg x, VReg y) { return code(Pmuludq, {code(PsrlqBy, {x, imm(32)}), y}); };
  VReg cross = a_is_short ? VReg() : upper_times(a, b);
  if (!b_is_short) cross = cross ? code(Paddq, {cross, upper_times(b, a)}) : upper_times(b, a);
  const VReg low = code(Pmuludq, {a, b});
  return cross ? code(Paddq, {low, code(PsllqBy, {cross, imm(32)})}) : low;
}

VReg shift_lanes(VectorCode code, Op op, TypeId lane, const Operand& x, ValueId count) {
  const i64 mask = bit_width(lane) - 1;
  if (const std::optional<i64> known = code.s.body().integer_constant(count)) {
    return code(for_lane(shifts_by_immediate(op), lane), {x, imm(*known & mask)});
  }
  const VReg reduced = code.s.binary(Opcode::And, 4, code.s.reg(count), imm(mask));
  return code(lane_opcode(op, lane), {x, code.narrow()(Opcode::Movd, {in(reduced, 4)})});
}

VReg blend_bits(VectorCode code, VReg mask, const Operand& if_set, const Operand& if_clear) {
  return code(Opcode::Por, {code(Opcode::Pand, {mask, if_set}), code(Opcode::Pandn, {mask, if_clear})});
}

}  // namespace nx::x86
