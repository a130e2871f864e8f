// backends/x86/select_memory_simd.cpp: the arms for portable SIMD on 32 bytes of memory. They need AVX2.
#include "backends/x86/vector_code.h"
#include "ir/op_info.h"

namespace nx::x86 {
namespace {

VReg extreme_lane(VectorCode code, Op op, const Operand& x) {
  const VReg folded = fold_lanes(code, op, kI16, code.s.load_vector(x));
  const VReg result = code.s.new_gpr();
  code.s.emit(Opcode::Movsx, {out(result), in(extract_integer(code.s, kI16, folded, 0), 2)});
  return result;
}

VReg select_simd_reduction(VectorCode code, const Instr& instr) {
  Selector& s = code.s;
  const Operand x = s.address(instr.inline_operands[0], 0, 32);
  switch (instr.op) {
    case Op::SimdReduceMinI16x16: return extreme_lane(code, Op::VMinS, x);
    case Op::SimdReduceMaxI16x16: return extreme_lane(code, Op::VMaxS, x);
    case Op::SimdReduceSumI8x32: return sum_of_lanes(s, kI8, x);
    case Op::SimdReduceSumI16x16: return sum_of_lanes(s, kI16, x);
    case Op::SimdReduceSumI32x8: return sum_of_lanes(s, kI32, x);
    case Op::SimdReduceSumI64x4: return sum_of_lanes(s, kI64, x);
    case Op::SimdDotI16x16: return exact_dot(s, x, s.address(instr.inline_operands[1], 0, 32));
    default: no_arm(instr);
  }
}

VReg select_simd_lanes(VectorCode code, const OpInfo& info, ValueId a, ValueId b) {
  const TypeId lane = lane_type(info.register_type);
  if (info.register_op == Op::VSplat) return splat(code, lane, a);
  const Operand first = code.s.address(a, 0, 32);
  if (!info.operands[1].is_read) return shift_lanes(code, info.register_op, lane, first, b);
  return combine_lanes(code, info.register_op, lane, first, code.s.address(b, 0, 32));
}

}  // namespace

void select_memory_simd(Selector& s, const Instr& instr) {
  const VectorCode code{s, 32};
  if (instr.result) return s.bind(instr.result, select_simd_reduction(code, instr));
  const VReg lanes = select_simd_lanes(code, op_info(instr.op), instr.inline_operands[0], instr.inline_operands[1]);
  s.store_vector(s.address(instr.inline_operands[instr.operand_count - 1], 0, 32), lanes);
}

}  // namespace nx::x86
