// backends/riscv/vector_convert.cpp: conversions between vector types. An instruction that widens or narrows runs under
// the shape of its narrow side, except for the integer extensions.
#include <bit>

#include "backends/riscv/assembler.h"
#include "backends/riscv/vector_code.h"
#include "ir/op_info.h"

namespace nx::riscv {
namespace {

using enum Opcode;

VReg extend_lanes(VectorCode& v, Shape from, Shape to, VReg x, bool is_signed) {
  const auto doublings = static_cast<u32>(std::countr_zero(to.lane_bytes) - std::countr_zero(from.lane_bytes));
  return v.apart(variant(is_signed ? Vsext2 : Vzext2, doublings - 1), to, to.bytes(), {x});
}

// `halve` is a narrowing shift or clip, by an immediate.
VReg narrow_lanes(VectorCode& v, Opcode halve, Shape from, Shape to, VReg x) {
  for (Shape shape = from; shape != to;) {
    shape.lane_bytes /= 2;
    x = v.apart(halve, shape, shape.bytes(), {x});
  }
  return x;
}

VReg lanes_to_floats(VectorCode& v, Shape from, Shape to, VReg x, bool is_signed) {
  if (from.lane_bytes > to.lane_bytes) return v.apart(is_signed ? VfncvtFX : VfncvtFXu, to, to.bytes(), {x});
  if (2 * from.lane_bytes == to.lane_bytes) return v.apart(is_signed ? VfwcvtFX : VfwcvtFXu, from, to.bytes(), {x});
  return v.op(is_signed ? VfcvtFX : VfcvtFXu, to, {from == to ? x : extend_lanes(v, from, to, x, is_signed)});
}

// QEMU 7.2 aborts at the `.rtz` forms, so the rounding mode is set for the one instruction.
VReg truncating(VectorCode& v, Opcode convert, Shape shape, u32 bytes, VReg x) {
  v.s.sequence([](Assembler& as, std::span<const u8>, i64) { as.emit(Csrrwi, {kZero, 1}, kFrm); }, {});
  const VReg result = v.apart(convert, shape, bytes, {x});
  v.s.effect(Csrrw, {{}, {}}, kFrm);
  return result;
}

// The hardware saturates, but gives the largest integer for a NaN.
VReg lanes_to_integers(VectorCode& v, Shape from, Shape to, VReg x, bool is_signed) {
  v.set_mask(VmfneVv, from, {x, x});
  x = v.op(VmergeVi, from, {x}, 0);
  if (from == to) return truncating(v, is_signed ? VfcvtXF : VfcvtXuF, to, to.bytes(), x);
  if (from.lane_bytes < to.lane_bytes) return truncating(v, is_signed ? VfwcvtXF : VfwcvtXuF, from, to.bytes(), x);
  const Shape half = from.with_lane_bytes(from.lane_bytes / 2U);
  x = truncating(v, is_signed ? VfncvtXF : VfncvtXuF, half, half.bytes(), x);
  return narrow_lanes(v, is_signed ? VnclipVi : VnclipuVi, half, to, x);
}

// Fewer than 16 bytes come from memory as one scalar, put into lane 0.
VReg source_lanes(VectorCode& v, Shape shape, ValueId value) {
  const Instr* cast = v.s.match(value, Op::Bitcast);
  const Instr* insert = v.s.match(cast != nullptr ? cast->inline_operands[0] : value, Op::VInsert);
  const Instr* load = insert != nullptr && insert->imm == 0 ? v.s.fusable_load(insert->inline_operands[1]) : nullptr;
  if (load == nullptr || size_of(load->type) < shape.bytes()) return v.s.reg(value);
  return v.load(shape, v.s.address(load->inline_operands[0], load->imm));
}

VReg select_saturating_narrow(VectorCode& v, const Instr& instr) {
  const Shape source = shape_of(v.s.type_of(instr.inline_operands[0]));
  const Shape both = source.with_lanes(2U * source.lanes);
  const Shape to = shape_of(instr.type);
  VReg x = v.join(source, v.s.reg(instr.inline_operands[0]), v.s.reg(instr.inline_operands[1]));
  if (instr.op == Op::VNarrowSatSU) x = v.op(VmaxVx, both, {x, {}});
  if (instr.op == Op::VNarrowSatUS) {
    x = v.op(VminuVx, both, {x, v.s.integer(static_cast<i64>(low_mask(8U * to.lane_bytes - 1)))});
  }
  return narrow_lanes(v, instr.op == Op::VNarrowSatSS ? VnclipVi : VnclipuVi, both, to, x);
}

}  // namespace

VReg select_vector_conversion(Selector& s, const Instr& instr) {
  VectorCode v(s);
  const Shape to = shape_of(instr.type);
  if (op_info(instr.op).builtin == op_info(Op::VNarrowSatSS).builtin) return select_saturating_narrow(v, instr);
  const Shape from = shape_of(s.type_of(instr.inline_operands[0])).with_lanes(to.lanes);
  const VReg x = source_lanes(v, from, instr.inline_operands[0]);
  const Op op = op_info(instr.op).lane_op;
  switch (op) {
    case Op::Sext:
    case Op::Zext: return extend_lanes(v, from, to, x, op == Op::Sext);
    case Op::Trunc: return narrow_lanes(v, VnsrlVi, from, to, x);
    case Op::IToF:
    case Op::UToF: return lanes_to_floats(v, from, to, x, op == Op::IToF);
    case Op::FToI:
    case Op::FToU: return lanes_to_integers(v, from, to, x, op == Op::FToI);
    case Op::F32ToF64: return v.apart(VfwcvtFF, from, to.bytes(), {x});
    case Op::F64ToF32: return v.apart(VfncvtFF, to, to.bytes(), {x});
    default: no_arm(instr);
  }
}

}  // namespace nx::riscv
