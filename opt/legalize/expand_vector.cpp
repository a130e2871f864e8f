// opt/legalize/expand_vector.cpp: vector operations from other vector operations, and lane by lane as the last resort.
#include "ir/op_info.h"
#include "opt/legalize/expansions.h"
#include "support/check.h"

namespace nx::legal {
namespace {

TypeId as_lanes_of(TypeId type, u32 lane_bytes) { return vector_type(integer_type(lane_bytes), size_of(type)); }

// All ones in each negative lane.
ValueId sign_mask(LegalBuilder& code, ValueId x) { return code.apply(Op::VShrS, {x, lane_bits(code.type_of(x)) - 1}); }

// Has its sign bit set where `a - b`, which gave `difference`, overflowed.
ValueId subtraction_overflow(LegalBuilder& code, ValueId a, ValueId b, ValueId difference) {
  return code.apply(Op::VAnd, {code.apply(Op::VXor, {a, b}), code.apply(Op::VXor, {a, difference})});
}

ValueId expand_comparison(LegalBuilder& code, const Step& step) {
  const auto [a, b, unused] = step.operands;
  const u64 sign = sign_bit(step.type);
  switch (step.op) {
    case Op::VNe: return code.apply(Op::VNot, {code.apply(Op::VEq, {a, b})});
    case Op::VLeS: return code.apply(Op::VNot, {code.apply(Op::VLtS, {b, a})});
    case Op::VLtU: return code.apply(Op::VLtS, {code.apply(Op::VXor, {a, sign}), code.apply(Op::VXor, {b, sign})});
    case Op::VLeU:
      if (code.is_native(Op::VMinU, step.type)) return code.apply(Op::VEq, {code.apply(Op::VMinU, {a, b}), a});
      return code.apply(Op::VNot, {code.apply(Op::VLtU, {b, a})});
    default: {
      const ValueId difference = code.apply(Op::VSub, {a, b});
      return sign_mask(code, code.apply(Op::VXor, {difference, subtraction_overflow(code, a, b, difference)}));
    }
  }
}

// Shifts pairs of bytes, and clears what crossed from one to the other.
ValueId shift_bytes(LegalBuilder& code, const Step& step) {
  const ValueId count = code.apply(Op::And, {step.operands[1], 7});
  const ValueId pairs = code.bitcast(step.operands[0], as_lanes_of(step.type, 2));
  const ValueId shifted = code.bitcast(code.apply(step.op, {pairs, code.resize(count, kI16, false)}), step.type);
  return code.apply(Op::VAnd, {shifted, code.splat(step.type, code.apply(step.op, {code.constant(kI8, 0xFF), count}))});
}

// A logical shift, and then the sign is extended from where it went.
ValueId shift_keeping_sign(LegalBuilder& code, const Step& step, Op logical) {
  const auto [x, count, unused] = step.operands;
  const u32 width = lane_bits(step.type);
  if (code.uniform_constant(count) == width - 1) {
    if (code.is_native(Op::VLtS, step.type)) return code.apply(Op::VLtS, {x, 0});
    if (width == 64) {
      const TypeId halves = as_lanes_of(step.type, 4);
      const ValueId signs = sign_mask(code, code.bitcast(x, halves));
      LaneNumbers upper{};
      for (u32 i = 0; i < lane_count(halves); ++i) upper[i] = static_cast<u8>(i | 1);
      return code.bitcast(code.shuffle(halves, signs, signs, upper), step.type);
    }
  }
  const ValueId sign = code.apply(logical, {code.constant(step.type, sign_bit(step.type)), count});
  return code.apply(Op::VSub, {code.apply(Op::VXor, {code.apply(logical, {x, count}), sign}), sign});
}

Op with_one_count(Op op) { return op == Op::VShlLanes ? Op::VShl : op == Op::VShrSLanes ? Op::VShrS : Op::VShrU; }

// One shift for each bit of the count, kept in the lanes that have that bit.
ValueId shift_each_lane(LegalBuilder& code, const Step& step) {
  if (step.op == Op::VShrSLanes && code.is_native(Op::VShrULanes, step.type)) {
    return shift_keeping_sign(code, step, Op::VShrULanes);
  }
  if (lane_bits(step.type) == 64) return expand_by_lanes(code, step);
  ValueId x = step.operands[0];
  for (u32 bit = 1; bit < lane_bits(step.type); bit *= 2) {
    const ValueId stays = code.apply(Op::VEq, {code.apply(Op::VAnd, {step.operands[1], bit}), 0});
    x = code.choose(stays, x, code.apply(with_one_count(step.op), {x, bit}));
  }
  return x;
}

ValueId multiply_bytes(LegalBuilder& code, const Step& step) {
  const ValueId a = code.bitcast(step.operands[0], as_lanes_of(step.type, 2));
  const ValueId b = code.bitcast(step.operands[1], as_lanes_of(step.type, 2));
  const ValueId even = code.apply(Op::VAnd, {code.apply(Op::VMul, {a, b}), 0xFF});
  const ValueId odd = code.apply(Op::VMul, {code.apply(Op::VShrU, {a, 8}), code.apply(Op::VAnd, {b, 0xFF00})});
  return code.bitcast(code.apply(Op::VOr, {even, odd}), step.type);
}

ValueId saturate(LegalBuilder& code, const Step& step) {
  const auto [a, b, unused] = step.operands;
  if (step.op == Op::VAddSatU) return code.apply(Op::VAdd, {code.apply(Op::VMinU, {a, code.apply(Op::VNot, {b})}), b});
  if (step.op == Op::VSubSatU) return code.apply(Op::VSub, {code.apply(Op::VMaxU, {a, b}), b});
  const bool adds = step.op == Op::VAddSatS;
  const ValueId wrapped = code.apply(adds ? Op::VAdd : Op::VSub, {a, b});
  const ValueId overflow = adds ? subtraction_overflow(code, wrapped, b, a) : subtraction_overflow(code, a, b, wrapped);
  const ValueId limit = code.apply(Op::VXor, {sign_mask(code, a), sign_bit(step.type) - 1});
  return code.choose(sign_mask(code, overflow), limit, wrapped);
}

// The low part of each lane of `a` and then `b`, as far as `type` has lanes.
ValueId truncate_lanes(LegalBuilder& code, TypeId type, ValueId a, ValueId b) {
  const TypeId from = code.type_of(a);
  const TypeId pieces = vector_type(lane_type(type), size_of(from));
  const ValueId first = code.bitcast(a, pieces);
  return code.pick_lanes(type, first, b == a ? first : code.bitcast(b, pieces), 0, lane_bits(from) / lane_bits(type));
}

ValueId narrow(LegalBuilder& code, const Step& step) {
  const bool from_signed = step.op == Op::VNarrowSatSS || step.op == Op::VNarrowSatSU;
  const bool to_signed = step.op == Op::VNarrowSatSS || step.op == Op::VNarrowSatUS;
  const u64 largest = low_mask(lane_bits(step.type) - (to_signed ? 1 : 0));
  const auto clamp = [&](ValueId x) {
    if (!from_signed) return code.apply(Op::VMinU, {x, largest});
    return code.apply(Op::VMinS, {code.apply(Op::VMaxS, {x, to_signed ? ~largest : 0}), largest});
  };
  const ValueId a = clamp(step.operands[0]);
  const ValueId b = clamp(step.operands[1]);
  const Op pack = to_signed ? Op::VNarrowSatSS : Op::VNarrowSatSU;
  if (code.is_native({pack, step.type, code.type_of(a)})) return code.emit({pack, step.type, {a, b}});
  return truncate_lanes(code, step.type, a, b);
}

ValueId dot_pairs(LegalBuilder& code, const Step& step) {
  const u32 half = lane_bits(step.type) / 2;
  const bool of_bytes = step.op == Op::VDotPairsU8;
  const ValueId a = code.bitcast(step.operands[0], step.type);
  const ValueId b = code.bitcast(step.operands[1], step.type);
  const auto upper_product = [&](ValueId x, ValueId y) {
    return code.apply(Op::VMul,
                      {code.apply(of_bytes ? Op::VShrU : Op::VShrS, {x, half}), code.apply(Op::VShrS, {y, half})});
  };
  const ValueId raised_a = code.apply(Op::VShl, {a, half});
  const ValueId even = upper_product(raised_a, code.apply(Op::VShl, {b, half}));
  return code.apply(of_bytes ? Op::VAddSatS : Op::VAdd, {even, upper_product(a, b)});
}

ValueId apply_sign(LegalBuilder& code, ValueId a, ValueId b) {
  const ValueId negative = sign_mask(code, b);
  const ValueId signed_a = code.apply(Op::VSub, {code.apply(Op::VXor, {a, negative}), negative});
  return code.apply(Op::VAnd, {signed_a, code.apply(Op::VNe, {b, 0})});
}

ValueId half_of(LegalBuilder& code, ValueId x, u32 which) {
  const TypeId type = vector_type(lane_type(code.type_of(x)), size_of(code.type_of(x)) / 2);
  return code.pick_lanes(type, x, x, which * lane_count(type));
}

ValueId fold_lanes(LegalBuilder& code, Op combine, ValueId x) {
  while (size_of(code.type_of(x)) > 16) x = code.apply(combine, {half_of(code, x, 0), half_of(code, x, 1)});
  const TypeId type = code.type_of(x);
  for (u32 left = lane_count(type) / 2; left > 0; left /= 2) {
    // Any machine can rotate whole 32-bit lanes, or shift bytes down, in one instruction.
    const ValueId fill = left * lane_bits(type) >= 32 ? x : code.constant(type, 0);
    x = code.apply(combine, {x, code.pick_lanes(type, x, fill, left)});
  }
  return code.lane(x, 0);
}

ValueId expand_by_halves(LegalBuilder& code, const Step& step) {
  const auto half = [&](u32 which) {
    return code.apply(step.op, {half_of(code, step.operands[0], which), half_of(code, step.operands[1], which)});
  };
  const ValueId lower = half(0);
  return code.pick_lanes(step.type, lower, half(1), 0);
}

ValueId convert_pair(LegalBuilder& code, const Step& step, Op op) {
  const u32 half = lane_count(step.type) / 2;
  ValueId result = code.constant(step.type, 0);
  for (u32 number = 0; number < 2 * half; ++number) {
    const ValueId source = code.lane(step.operands[number / half], number % half);
    result = code.with_lane(result, number, code.convert(op, lane_type(step.type), source));
  }
  return result;
}

}  // namespace

std::optional<ValueId> shift_by_one_count(LegalBuilder& code, const Step& step) {
  const auto [x, counts, unused] = step.operands;
  if (const std::optional<u64> count = code.uniform_constant(counts)) {
    return code.apply(with_one_count(step.op), {x, *count});
  }
  const Instr* source = code.body().definition(counts);
  if (source == nullptr || source->op != Op::VSplat) return std::nullopt;
  return code.apply(with_one_count(step.op), {x, code.body().resolve(code.body().operands(*source)[0])});
}

ValueId expand_by_lanes(LegalBuilder& code, const Step& step) {
  const Op op = op_info(step.op).lane_op;
  if (op == Op::None || op_info(op).family == Family::Compare) {
    internal_error("`{}` is neither selected nor expanded", op_info(step.op).mnemonic);
  }
  ValueId result = code.constant(step.type, 0);
  for (u32 number = 0; number < lane_count(step.type); ++number) {
    Step scalar{op, lane_type(step.type)};
    for (size_t i = 0; i < operands_of(step).size(); ++i) scalar.operands[i] = code.lane(step.operands[i], number);
    result = code.with_lane(result, number, code.emit(scalar));
  }
  return result;
}

ValueId expand_vector(LegalBuilder& code, const Step& step) {
  const auto [a, b, unused] = step.operands;
  if (op_info(step.op).family == Family::Crypto) return expand_by_halves(code, step);
  const bool of_bytes = lane_type(step.type) == kI8;
  switch (step.op) {
    case Op::VNe:
    case Op::VLtS:
    case Op::VLeS:
    case Op::VLtU:
    case Op::VLeU: return expand_comparison(code, step);
    case Op::VShl:
    case Op::VShrU: return of_bytes ? shift_bytes(code, step) : expand_by_lanes(code, step);
    case Op::VShrS: return shift_keeping_sign(code, step, Op::VShrU);
    case Op::VShlLanes:
    case Op::VShrSLanes:
    case Op::VShrULanes: return shift_each_lane(code, step);
    case Op::VMul: return of_bytes ? multiply_bytes(code, step) : expand_by_lanes(code, step);
    case Op::VAddSatS:
    case Op::VAddSatU:
    case Op::VSubSatS:
    case Op::VSubSatU: return saturate(code, step);
    case Op::VTrunc: return truncate_lanes(code, step.type, a, a);
    case Op::VNarrowSatSS:
    case Op::VNarrowSatSU:
    case Op::VNarrowSatUS:
    case Op::VNarrowSatUU: return narrow(code, step);
    case Op::VF64ToF32Pair: return convert_pair(code, step, Op::F64ToF32);
    case Op::VFToIPair: return convert_pair(code, step, Op::FToI);
    case Op::VDotPairs:
    case Op::VDotPairsU8: return dot_pairs(code, step);
    case Op::VApplySign: return apply_sign(code, a, b);
    case Op::VReduceSum: return fold_lanes(code, is_float(step.type) ? Op::VFAdd : Op::VAdd, a);
    case Op::VReduceMinS: return fold_lanes(code, Op::VMinS, a);
    case Op::VReduceMinU: return fold_lanes(code, Op::VMinU, a);
    case Op::VReduceMinF: return fold_lanes(code, Op::VFMin, a);
    case Op::VReduceMaxS: return fold_lanes(code, Op::VMaxS, a);
    case Op::VReduceMaxU: return fold_lanes(code, Op::VMaxU, a);
    case Op::VReduceMaxF: return fold_lanes(code, Op::VFMax, a);
    case Op::VSetVl: return code.apply(Op::MinS, {code.apply(Op::MaxS, {a, 0}), step.imm});
    case Op::VLoadFirst:
    case Op::VStoreFirst: return expand_partial_access(code, step);
    case Op::VLookup: return expand_lookup(code, step);
    default: return expand_by_lanes(code, step);
  }
}

}  // namespace nx::legal
