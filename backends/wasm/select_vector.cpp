// backends/wasm/select_vector.cpp: operations on vectors of 16 bytes, in SIMD128.
#include "backends/wasm/selector.h"

namespace nx::wasm {
namespace {

using enum Opcode;

// For integer lanes of 1, 2, 4 and 8 bytes, then for f32 and f64. Zero, which is `unreachable`, where there is none.
using ByLane = std::array<Opcode, 6>;

constexpr ByLane on_any(Opcode opcode) { return {opcode, opcode, opcode, opcode, opcode, opcode}; }
constexpr ByLane on_floats(Opcode f32, Opcode f64) { return {{{}, {}, {}, {}, f32, f64}}; }

ByLane opcodes_by_lane(Op op) {
  switch (op) {
    case Op::VAdd: return {I8x16Add, I16x8Add, I32x4Add, I64x2Add};
    case Op::VSub: return {I8x16Sub, I16x8Sub, I32x4Sub, I64x2Sub};
    case Op::VMul: return {Unreachable, I16x8Mul, I32x4Mul, I64x2Mul};
    case Op::VNeg: return {I8x16Neg, I16x8Neg, I32x4Neg, I64x2Neg};
    case Op::VAbs: return {I8x16Abs, I16x8Abs, I32x4Abs, I64x2Abs};
    case Op::VAnd: return on_any(V128And);
    case Op::VOr: return on_any(V128Or);
    case Op::VXor: return on_any(V128Xor);
    case Op::VNot: return on_any(V128Not);
    case Op::VShl: return {I8x16Shl, I16x8Shl, I32x4Shl, I64x2Shl};
    case Op::VShrS: return {I8x16ShrS, I16x8ShrS, I32x4ShrS, I64x2ShrS};
    case Op::VShrU: return {I8x16ShrU, I16x8ShrU, I32x4ShrU, I64x2ShrU};
    case Op::VMinS: return {I8x16MinS, I16x8MinS, I32x4MinS};
    case Op::VMinU: return {I8x16MinU, I16x8MinU, I32x4MinU};
    case Op::VMaxS: return {I8x16MaxS, I16x8MaxS, I32x4MaxS};
    case Op::VMaxU: return {I8x16MaxU, I16x8MaxU, I32x4MaxU};
    case Op::VEq: return {I8x16Eq, I16x8Eq, I32x4Eq, I64x2Eq};
    case Op::VNe: return {I8x16Ne, I16x8Ne, I32x4Ne, I64x2Ne};
    case Op::VLtS: return {I8x16LtS, I16x8LtS, I32x4LtS, I64x2LtS};
    case Op::VLeS: return {I8x16LeS, I16x8LeS, I32x4LeS, I64x2LeS};
    case Op::VLtU: return {I8x16LtU, I16x8LtU, I32x4LtU};
    case Op::VLeU: return {I8x16LeU, I16x8LeU, I32x4LeU};
    case Op::VAddSatS: return {I8x16AddSatS, I16x8AddSatS};
    case Op::VAddSatU: return {I8x16AddSatU, I16x8AddSatU};
    case Op::VSubSatS: return {I8x16SubSatS, I16x8SubSatS};
    case Op::VSubSatU: return {I8x16SubSatU, I16x8SubSatU};
    case Op::VNarrowSatSS: return {Unreachable, I8x16NarrowI16x8S, I16x8NarrowI32x4S};
    case Op::VNarrowSatSU: return {Unreachable, I8x16NarrowI16x8U, I16x8NarrowI32x4U};
    case Op::VSextLow: return {I16x8ExtendLowI8x16S, I32x4ExtendLowI16x8S, I64x2ExtendLowI32x4S};
    case Op::VZextLow: return {I16x8ExtendLowI8x16U, I32x4ExtendLowI16x8U, I64x2ExtendLowI32x4U};
    case Op::VDotPairs: return on_any(I32x4DotI16x8S);
    case Op::VLookup: return on_any(I8x16Swizzle);
    case Op::VSplat: return {I8x16Splat, I16x8Splat, I32x4Splat, I64x2Splat, F32x4Splat, F64x2Splat};
    case Op::VExtract:
      return {I8x16ExtractLaneU, I16x8ExtractLaneU, I32x4ExtractLane,
              I64x2ExtractLane,  F32x4ExtractLane,  F64x2ExtractLane};
    case Op::VInsert:
      return {I8x16ReplaceLane, I16x8ReplaceLane, I32x4ReplaceLane,
              I64x2ReplaceLane, F32x4ReplaceLane, F64x2ReplaceLane};
    case Op::VMaskBits: return {I8x16Bitmask, I16x8Bitmask, I32x4Bitmask, I64x2Bitmask, I32x4Bitmask, I64x2Bitmask};
    case Op::VFEq: return on_floats(F32x4Eq, F64x2Eq);
    case Op::VFNe: return on_floats(F32x4Ne, F64x2Ne);
    case Op::VFLt: return on_floats(F32x4Lt, F64x2Lt);
    case Op::VFLe: return on_floats(F32x4Le, F64x2Le);
    case Op::VFAdd: return on_floats(F32x4Add, F64x2Add);
    case Op::VFSub: return on_floats(F32x4Sub, F64x2Sub);
    case Op::VFMul: return on_floats(F32x4Mul, F64x2Mul);
    case Op::VFDiv: return on_floats(F32x4Div, F64x2Div);
    case Op::VFMin: return on_floats(F32x4Pmin, F64x2Pmin);
    case Op::VFMax: return on_floats(F32x4Pmax, F64x2Pmax);
    case Op::VFNeg: return on_floats(F32x4Neg, F64x2Neg);
    case Op::VFAbs: return on_floats(F32x4Abs, F64x2Abs);
    case Op::VFSqrt: return on_floats(F32x4Sqrt, F64x2Sqrt);
    case Op::VFFloor: return on_floats(F32x4Floor, F64x2Floor);
    case Op::VFCeil: return on_floats(F32x4Ceil, F64x2Ceil);
    case Op::VFTrunc: return on_floats(F32x4Trunc, F64x2Trunc);
    case Op::VFRoundEven: return on_floats(F32x4Nearest, F64x2Nearest);
    case Op::VIToF: return on_any(F32x4ConvertI32x4S);
    case Op::VUToF: return on_any(F32x4ConvertI32x4U);
    case Op::VFToI: return on_any(I32x4TruncSatF32x4S);
    case Op::VFToU: return on_any(I32x4TruncSatF32x4U);
    case Op::VIToFLow: return on_any(F64x2ConvertLowI32x4S);
    case Op::VF32ToF64Low: return on_any(F64x2PromoteLowF32x4);
    case Op::VF64ToF32Pair: return on_any(F32x4DemoteF64x2Zero);
    case Op::VFToIPair: return on_any(I32x4TruncSatF64x2SZero);
    default: return {};
  }
}

}  // namespace

Opcode vector_opcode(Op op, TypeId lane) {
  const u32 position = is_float(lane) ? 4 + lane.index - kF32.index : lane.index - kI8.index;
  const Opcode opcode = opcodes_by_lane(op)[position];
  if (opcode == Unreachable) no_arm(op);
  return opcode;
}

void push_repeated(Code& code, TypeId lane, u64 bits) {
  VectorBytes bytes;
  for (u32 i = 0; i < bytes.size(); ++i) bytes[i] = static_cast<u8>(bits >> 8 * (i % size_of(lane)));
  code.add_with_bytes(V128Const, bytes);
}

void add_shuffle(Code& code, u32 lane_bytes, std::span<const u8> lanes) {
  VectorBytes bytes;
  for (u32 i = 0; i < bytes.size(); ++i)
    bytes[i] = static_cast<u8>(lanes[i / lane_bytes] * lane_bytes + i % lane_bytes);
  code.add_with_bytes(I8x16Shuffle, bytes);
}

void select_vector(Selector& selector, const Instr& instr) {
  Code& code = selector.code;
  const std::span<const ValueId> operands = selector.body.operands(instr);
  const TypeId lane = lane_type(selector.body.type_of(operands[0]));
  switch (instr.op) {
    case Op::VSelect:
      for (const ValueId operand : {operands[1], operands[2], operands[0]}) selector.push(operand);
      return code.add(V128Bitselect);
    case Op::VShuffle:
      for (const ValueId operand : operands.first(2)) selector.push(operand);
      return add_shuffle(code, size_of(lane), selector.body.vector_bytes(operands[2]));
    case Op::VShl:
    case Op::VShrS:
    case Op::VShrU:
      selector.push(operands[0]);
      selector.push_i32(operands[1]);
      return code.add(vector_opcode(instr.op, lane));
    case Op::VSextLow:
    case Op::VZextLow:
      selector.push(operands[0]);
      for (u32 size = size_of(lane); size < size_of(lane_type(instr.type)); size *= 2) {
        code.add(vector_opcode(instr.op, integer_type(size)));
      }
      return;
    case Op::VF64ToF32Pair:
    case Op::VFToIPair:
      for (const ValueId operand : operands) {
        selector.push(operand);
        code.add(vector_opcode(instr.op, lane));
      }
      return add_shuffle(code, 8, std::array<u8, 2>{0, 2});
    default:
      selector.push_operands(instr);
      code.add(vector_opcode(instr.op, lane), static_cast<u64>(instr.imm));
      if (instr.op == Op::VMaskBits) code.add(I64ExtendI32U);
  }
}

}  // namespace nx::wasm
