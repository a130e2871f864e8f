// ir/eval/vector.cpp: the semantics of opcodes on vector values, in terms of the scalar ones.
#include <algorithm>

#include "ir/eval/families.h"

namespace nx::eval {
namespace {

template <typename LaneFunction>
Datum each_lane(TypeId type, const LaneFunction& lane_result) {
  Datum result{type};
  for (u32 lane = 0; lane < lane_count(type); ++lane) set_lane(result, lane, static_cast<u64>(lane_result(lane)));
  return result;
}

// `op` is scalar.
Datum by_lane(Op op, TypeId type, Operands operands) {
  const bool is_comparison = op_info(op).family == Family::Compare;
  const TypeId operand_type = lane_type(operands.back().type);
  return each_lane(type, [&](u32 lane) {
    std::array<u64, 3> bits{};
    for (size_t i = 0; i < operands.size(); ++i) bits[i] = lane_of(operands[i], lane);
    const u64 result = evaluate_scalar(op, lane_type(type), operand_type, bits[0], bits[1], bits[2]);
    return is_comparison ? -result : result;
  });
}

Datum folded_lanes(Op op, Datum vector) {
  const TypeId type = lane_type(vector.type);
  for (u32 half = lane_count(vector.type) / 2; half > 0; half /= 2) {
    for (u32 lane = 0; lane < half; ++lane) {
      set_lane(vector, lane, evaluate_scalar(op, type, type, lane_of(vector, lane), lane_of(vector, lane + half)));
    }
  }
  return scalar_datum(type, lane_of(vector, 0));
}

enum class Sign : u8 { Signed, Unsigned };

i128 exact_lane(const Datum& vector, u32 lane, Sign sign) {
  const u64 bits = lane_of(vector, lane);
  if (sign == Sign::Signed) return static_cast<i64>(bits);
  return zero_extend(bits, bit_width(lane_type(vector.type)));
}

i128 clamped_to_lane(i128 value, TypeId vector, Sign sign) {
  const i128 count = i128{1} << bit_width(lane_type(vector));
  return sign == Sign::Signed ? std::clamp(value, -count / 2, count / 2 - 1) : std::clamp<i128>(value, 0, count - 1);
}

// a + factor * b
Datum saturating_sum(Operands operands, int factor, Sign sign) {
  const TypeId type = operands[0].type;
  return each_lane(type, [&](u32 lane) {
    return clamped_to_lane(exact_lane(operands[0], lane, sign) + factor * exact_lane(operands[1], lane, sign), type,
                           sign);
  });
}

Datum narrowed(TypeId type, Operands operands, Sign from, Sign to) {
  const u32 half = lane_count(type) / 2;
  return each_lane(
      type, [&](u32 lane) { return clamped_to_lane(exact_lane(operands[lane / half], lane % half, from), type, to); });
}

Datum converted_pair(Op op, TypeId type, Operands operands) {
  const u32 half = lane_count(type) / 2;
  return each_lane(type, [&](u32 lane) {
    return evaluate_scalar(op, lane_type(type), kF64, lane_of(operands[lane / half], lane % half));
  });
}

// The second operand is always signed.
i128 pair_product(Operands operands, u32 pair, Sign first_sign) {
  const auto product = [&](u32 lane) {
    return exact_lane(operands[0], lane, first_sign) * exact_lane(operands[1], lane, Sign::Signed);
  };
  return product(2 * pair) + product(2 * pair + 1);
}

Datum widened_arithmetic(Op op, TypeId type, Operands operands) {
  using enum Sign;
  switch (op) {
    case Op::VAddSatS: return saturating_sum(operands, 1, Signed);
    case Op::VAddSatU: return saturating_sum(operands, 1, Unsigned);
    case Op::VSubSatS: return saturating_sum(operands, -1, Signed);
    case Op::VSubSatU: return saturating_sum(operands, -1, Unsigned);
    case Op::VNarrowSatSS: return narrowed(type, operands, Signed, Signed);
    case Op::VNarrowSatSU: return narrowed(type, operands, Signed, Unsigned);
    case Op::VNarrowSatUS: return narrowed(type, operands, Unsigned, Signed);
    case Op::VNarrowSatUU: return narrowed(type, operands, Unsigned, Unsigned);
    case Op::VDotPairs: return each_lane(type, [&](u32 lane) { return pair_product(operands, lane, Signed); });
    case Op::VDotPairsU8:
      return each_lane(type,
                       [&](u32 lane) { return clamped_to_lane(pair_product(operands, lane, Unsigned), type, Signed); });
    case Op::VApplySign:
      return each_lane(type, [&](u32 lane) {
        return exact_lane(operands[0], lane, Signed) * std::clamp<i128>(exact_lane(operands[1], lane, Signed), -1, 1);
      });
    default: no_semantics(op);
  }
}

Datum top_bits(const Datum& vector) {
  const u32 top = bit_width(lane_type(vector.type)) - 1;
  u64 mask = 0;
  for (u32 lane = 0; lane < lane_count(vector.type); ++lane) mask |= (lane_of(vector, lane) >> top & 1) << lane;
  return scalar_datum(kI64, mask);
}

Datum across_lanes(Op op, TypeId type, Operands operands, i64 imm) {
  const Datum& a = operands[0];
  switch (op) {
    case Op::VSplat: return each_lane(type, [&](u32) { return a.words[0]; });
    case Op::VExtract: return scalar_datum(type, lane_of(a, static_cast<u32>(imm)));
    case Op::VInsert: return each_lane(type, [&](u32 lane) { return lane_of(operands[lane == imm ? 1 : 0], lane); });
    case Op::VSetVl: return scalar_datum(kI64, std::clamp<i64>(static_cast<i64>(a.words[0]), 0, imm));
    case Op::VReduceSum: return folded_lanes(is_float(type) ? Op::FAdd : Op::Add, a);
    case Op::VReduceMinS: return folded_lanes(Op::MinS, a);
    case Op::VReduceMinU: return folded_lanes(Op::MinU, a);
    case Op::VReduceMinF: return folded_lanes(Op::FMin, a);
    case Op::VReduceMaxS: return folded_lanes(Op::MaxS, a);
    case Op::VReduceMaxU: return folded_lanes(Op::MaxU, a);
    case Op::VReduceMaxF: return folded_lanes(Op::FMax, a);
    case Op::VF64ToF32Pair: return converted_pair(Op::F64ToF32, type, operands);
    case Op::VFToIPair: return converted_pair(Op::FToI, type, operands);
    case Op::VMaskBits: return top_bits(a);
    case Op::VSelect:
      return each_lane(type, [&](u32 lane) {
        return (lane_of(a, lane) & lane_of(operands[1], lane)) | (~lane_of(a, lane) & lane_of(operands[2], lane));
      });
    case Op::VShuffle:
      return each_lane(type, [&](u32 lane) {
        const auto number = static_cast<u8>(lane_of(operands[2], lane));
        return lane_of(operands[number < lane_count(a.type) ? 0 : 1], number % lane_count(a.type));
      });
    case Op::VLookup:
      return each_lane(type, [&](u32 lane) {
        const auto number = static_cast<u8>(lane_of(operands[1], lane));
        return number < 16 ? lane_of(a, number) : 0;
      });
    default: return widened_arithmetic(op, type, operands);
  }
}

const u8* bytes_in(const Datum& datum) { return reinterpret_cast<const u8*>(datum.words.data()); }

}  // namespace
}  // namespace nx::eval

namespace nx {

u64 lane_of(const Datum& datum, u32 lane) {
  if (!is_vector(datum.type)) return datum.words[0];
  const TypeId type = lane_type(datum.type);
  const u32 first_bit = lane * bit_width(type);
  return canonical_bits(type, datum.words[first_bit / 64] >> first_bit % 64);
}

void set_lane(Datum& datum, u32 lane, u64 bits) {
  if (!is_vector(datum.type)) {
    datum.words[0] = canonical_bits(datum.type, bits);
    return;
  }
  const u32 width = bit_width(lane_type(datum.type));
  const u32 shift = lane * width % 64;
  u64& word = datum.words[lane * width / 64];
  word = (word & ~(low_mask(width) << shift)) | zero_extend(bits, width) << shift;
}

Datum load_datum(TypeId type, const u8* bytes) {
  Datum datum{type};
  std::memcpy(datum.words.data(), bytes, size_of(type));
  return is_vector(type) ? datum : scalar_datum(type, datum.words[0]);
}

void store_datum(u8* bytes, const Datum& datum) { std::memcpy(bytes, datum.words.data(), size_of(datum.type)); }

Datum evaluate(Op op, TypeId result_type, std::span<const Datum> operands, i64 imm) {
  const OpInfo& info = op_info(op);
  if (info.lane_op != Op::None) return eval::by_lane(info.lane_op, result_type, operands);
  if (info.family == Family::Vector) return eval::across_lanes(op, result_type, operands, imm);
  if (info.family == Family::Crypto && is_vector(result_type)) return eval::crypto_in_registers(op, operands);
  if (op == Op::Bitcast) return load_datum(result_type, eval::bytes_in(operands[0]));
  if (is_vector(result_type)) return eval::by_lane(op, result_type, operands);

  const auto bits = [&](size_t i) { return i < operands.size() ? operands[i].words[0] : 0; };
  return {result_type, {evaluate_scalar(op, result_type, operands[0].type, bits(0), bits(1), bits(2))}};
}

bool is_defined(Op op, std::span<const Datum> operands) {
  const auto count = [&] { return static_cast<i64>(operands[2].words[0]); };
  if (op == Op::I16Dot) return count() > 0 && count() % 16 == 0;
  if (op == Op::MemoryCopy || op == Op::MemoryFill) return count() >= 0;
  if (!has_effect(op, effects::kPartial)) return true;
  // All the others divide.
  for (u32 lane = 0; lane < lane_count(operands[1].type); ++lane) {
    if (lane_of(operands[1], lane) == 0) return false;
  }
  return true;
}

}  // namespace nx
