// opt/simd_to_registers.cpp: rewrites intrinsics on memory as loads, operations on vector values, and stores.
// The other passes then see through them: an accumulator in a local array becomes a value, and repeated loads merge.
// Needs: nothing. Keeps valid: the CFG. Cost: linear.
#include "ir/op_info.h"
#include "opt/passes.h"

namespace nx {
namespace {

constexpr TypeId kEightFloats = vector_type(kF32, 32);
constexpr TypeId kEightSums = vector_type(kI32, 32);
constexpr TypeId kSixteenShorts = vector_type(kI16, 32);

using SimdOperands = std::array<ValueId, kInlineOperands>;

// Each function gives the value that stands for the result, or none if there is no result.

ValueId apply_register_op(Builder& code, const Instr& instr) {
  const OpInfo& info = op_info(instr.op);
  const TypeId lane = lane_type(info.register_type);
  const u32 count = instr.operand_count - (instr.result ? 0 : 1);
  SimdOperands inputs = instr.inline_operands;
  for (u32 i = 0; i < count; ++i) {
    inputs[i] =
        info.operands[i].is_read ? code.load(info.register_type, inputs[i]) : code.resize(inputs[i], lane, true);
  }
  const ValueId result =
      code.emit({info.register_op, instr.result ? lane : info.register_type, std::span(inputs).first(count)});
  if (instr.result) return code.resize(result, kI64, true);
  code.store(inputs[count], result);
  return {};
}

ValueId sum_of_extended_lanes(Builder& code, TypeId lane, ValueId pointer) {
  ValueId lanes = code.load(vector_type(lane, 32), pointer);
  if (lane == kI8) lanes = code.emit(Op::VDotPairsU8, kSixteenShorts, {code.constant(vector_type(kI8, 32), 1), lanes});
  if (lane == kI8 || lane == kI16)
    lanes = code.emit(Op::VDotPairs, kEightSums, {lanes, code.constant(kSixteenShorts, 1)});
  if (lane == kI32) lanes = code.emit(Op::VSext, vector_type(kI64, 64), {lanes});
  return code.resize(code.emit(Op::VReduceSum, lane_type(code.body().type_of(lanes)), {lanes}), kI64, true);
}

ValueId folded_products(Builder& code, TypeId type, const SimdOperands& in) {
  return code.emit(Op::VReduceSum, kF32,
                   {code.emit(Op::VFMul, type, {code.load(type, in[0]), code.load(type, in[1])})});
}

ValueId accumulate_fused(Builder& code, const SimdOperands& in) {
  const auto at = [&](u32 position) { return code.load(kEightFloats, in[position]); };
  code.store(in[0], code.emit(Op::VFFma, kEightFloats, {at(1), at(2), at(0)}));
  return {};
}

ValueId accumulate_pairs(Builder& code, const SimdOperands& in) {
  const ValueId pairs =
      code.emit(Op::VDotPairs, kEightSums, {code.load(kSixteenShorts, in[1]), code.load(kSixteenShorts, in[2])});
  code.store(in[0], code.binary(Op::VAdd, code.load(kEightSums, in[0]), pairs));
  return {};
}

ValueId accumulate_codes(Builder& code, const SimdOperands& in) {
  ValueId total;
  for (i64 group = 0; group < 4; ++group) {
    const ValueId bytes =
        code.emit(Op::VLoadFirst, vector_type(kI8, 16), {code.offset(in[0], 8 * group), code.constant(kI64, 8)});
    const ValueId codes = code.emit(Op::VIToF, kEightFloats, {code.emit(Op::VSextLow, kEightSums, {bytes})});
    const ValueId x = code.load(kEightFloats, in[1], 32 * group);
    total = total ? code.emit(Op::VFFma, kEightFloats, {codes, x, total}) : code.binary(Op::VFMul, codes, x);
  }
  const ValueId scale = code.emit(Op::VSplat, kEightFloats, {code.bitcast(code.resize(in[2], kI32, false), kF32)});
  code.store(in[3], code.emit(Op::VFFma, kEightFloats, {scale, total, code.load(kEightFloats, in[3])}));
  return {};
}

ValueId carryless_in_registers(Builder& code, Op op, const SimdOperands& in) {
  constexpr TypeId kType = vector_type(kI64, 16);
  code.store(in[2], code.emit(op, kType, {code.load(kType, in[0]), code.load(kType, in[1])}));
  return {};
}

ValueId encrypt_in_registers(Builder& code, const SimdOperands& in) {
  constexpr TypeId kType = vector_type(kI8, 16);
  constexpr i64 kRounds = 10;
  ValueId state = code.load(kType, in[0]);
  for (i64 round = 0; round <= kRounds; ++round) {
    const Op op = round == 0 ? Op::VXor : round < kRounds ? Op::AesRound : Op::AesLastRound;
    state = code.binary(op, state, code.load(kType, in[1], 16 * round));
  }
  code.store(in[0], state);
  return {};
}

// Nothing at all if the instruction stays.
std::optional<ValueId> rewrite_crypto(Builder& code, const Instr& instr, const Target& target) {
  const SimdOperands& in = instr.inline_operands;
  const auto carryless = [&](Op op) {
    return is_available(op, target) ? std::optional(carryless_in_registers(code, op, in)) : std::nullopt;
  };
  switch (instr.op) {
    case Op::ClmulLl: return carryless(Op::VClmulLl);
    case Op::ClmulLh: return carryless(Op::VClmulLh);
    case Op::ClmulHl: return carryless(Op::VClmulHl);
    case Op::ClmulHh: return carryless(Op::VClmulHh);
    case Op::Aes128EncBlock:
      return is_available(Op::AesRound, target) ? std::optional(encrypt_in_registers(code, in)) : std::nullopt;
    default: return std::nullopt;
  }
}

std::optional<ValueId> rewrite_simd(Builder& code, const Instr& instr, const Target& target) {
  const SimdOperands& in = instr.inline_operands;
  if (op_info(instr.op).register_op != Op::None) return apply_register_op(code, instr);
  switch (instr.op) {
    case Op::SimdReduceSumI8x32: return sum_of_extended_lanes(code, kI8, in[0]);
    case Op::SimdReduceSumI16x16: return sum_of_extended_lanes(code, kI16, in[0]);
    case Op::SimdReduceSumI32x8: return sum_of_extended_lanes(code, kI32, in[0]);
    case Op::SimdReduceSumI64x4: return sum_of_extended_lanes(code, kI64, in[0]);
    case Op::F32x4Dot: return folded_products(code, vector_type(kF32, 16), in);
    case Op::F32x8Dot: return folded_products(code, kEightFloats, in);
    case Op::F32x8Hsum: return code.emit(Op::VReduceSum, kF32, {code.load(kEightFloats, in[0])});
    case Op::F32x8Fma: return accumulate_fused(code, in);
    case Op::I16x16Madd: return accumulate_pairs(code, in);
    case Op::I8Fma32: return accumulate_codes(code, in);
    default: return rewrite_crypto(code, instr, target);
  }
}

}  // namespace

Changed move_simd_to_registers(PassContext& context) {
  Body& body = context.body;
  const Target target = context.module.target_of(body.function());
  Builder code = context.builder();
  Changed changed = Changed::Nothing;
  for (const InstrId id : body.instr_ids()) {
    const Family family = op_info(body[id].op).family;
    if (!body[id].block || (family != Family::MemorySimd && family != Family::Dot && family != Family::Crypto))
      continue;
    body.resolve_operands(id);
    code.move_before(id);
    const std::optional<ValueId> result = rewrite_simd(code, Instr(body[id]), target);
    if (!result) continue;
    if (*result) body.replace(body[id].result, *result);
    body.erase(id);
    changed = Changed::Instrs;
  }
  return changed;
}

}  // namespace nx
