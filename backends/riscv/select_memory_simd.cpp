// backends/riscv/select_memory_simd.cpp: the portable SIMD opcodes, whose vectors are in memory.
#include "backends/riscv/vector_code.h"
#include "ir/op_info.h"

namespace nx::riscv {
namespace {

constexpr u32 kOperandBytes = 32;

constexpr Shape memory_shape(u32 lane_bytes) {
  return {static_cast<u8>(kOperandBytes / lane_bytes), static_cast<u8>(lane_bytes)};
}

VReg select_memory_reduction(Selector& s, const Instr& instr) {
  VectorCode v(s);
  const auto operand = [&](u32 position, Shape shape) {
    return v.load(shape, s.address(instr.inline_operands[position]));
  };
  const auto reduce = [&](Opcode reduction, u32 lane_bytes) {
    return v.reduce(reduction, memory_shape(lane_bytes), operand(0, memory_shape(lane_bytes)));
  };
  switch (instr.op) {
    case Op::SimdReduceMinI16x16: return reduce(Opcode::Vredmin, 2);
    case Op::SimdReduceMaxI16x16: return reduce(Opcode::Vredmax, 2);
    // Twice the width holds each of these sums.
    case Op::SimdReduceSumI8x32: return reduce(Opcode::Vwredsum, 1);
    case Op::SimdReduceSumI16x16: return reduce(Opcode::Vwredsum, 2);
    case Op::SimdReduceSumI32x8: return reduce(Opcode::Vwredsum, 4);
    case Op::SimdReduceSumI64x4: return reduce(Opcode::Vredsum, 8);
    case Op::SimdDotI16x16: {
      const Shape shape = memory_shape(2);
      const VReg products = v.apart(Opcode::VwmulVv, shape, 2 * kOperandBytes, {operand(0, shape), operand(1, shape)});
      return v.reduce(Opcode::Vwredsum, shape.with_lane_bytes(4), products);
    }
    default: no_arm(instr);
  }
}

}  // namespace

VReg select_memory_simd(Selector& s, const Instr& instr) {
  if (instr.result) return select_memory_reduction(s, instr);
  VectorCode v(s);
  const OpInfo& info = op_info(instr.op);
  const Shape shape = shape_of(info.register_type);
  const auto operand = [&](u32 position) -> Arg {
    const ValueId value = instr.inline_operands[position];
    return s.type_of(value) == kPtr ? v.load(shape, s.address(value)) : s.arg(value);
  };
  VReg result;
  if (info.register_op == Op::VSplat) {
    result = v.op(Opcode::VmvVx, shape, {operand(0)});
  } else {
    const bool by_scalar = s.type_of(instr.inline_operands[1]) != kPtr;
    result = v.op(variant(lane_opcode(info.register_op), by_scalar ? 1 : 0), shape, {operand(0), operand(1)});
  }
  v.store(shape, result, s.address(instr.inline_operands[instr.operand_count - 1]));
  return {};
}

}  // namespace nx::riscv
