// opt/legalize/expand_float.cpp: rounding and conversions from plain arithmetic. Each rounds only once.
#include <cmath>

#include "opt/legalize/expansions.h"
#include "support/check.h"

namespace nx::legal {
namespace {

ValueId bits_of(LegalBuilder& code, ValueId x) { return code.bitcast(x, bits_type(code.type_of(x))); }

ValueId with_bits_set(LegalBuilder& code, ValueId x, Term bits) {
  return code.bitcast(code.apply(Op::VOr, {bits_of(code, x), bits}), code.type_of(x));
}

// Each half becomes the fraction of a float, whose known offset is then taken away.
ValueId words_to_doubles(LegalBuilder& code, ValueId x, bool is_signed) {
  const TypeId type = with_lanes(code.type_of(x), kF64);
  const u64 high_pattern = std::bit_cast<u64>(0x1p84) | (is_signed ? u64{1} << 31 : 0);
  const double offset = 0x1p84 + 0x1p52 + (is_signed ? 0x1p63 : 0);
  const ValueId high = code.apply(Op::VXor, {code.apply(Op::VShrU, {x, 32}), high_pattern});
  const ValueId low = code.apply(Op::VOr, {code.apply(Op::VAnd, {x, low_mask(32)}), std::bit_cast<u64>(0x1p52)});
  const ValueId upper = code.apply(Op::VFSub, {code.bitcast(high, type), code.float_constant(type, offset)});
  return code.apply(Op::VFAdd, {upper, code.bitcast(low, type)});
}

// Both halves convert exactly, so only their sum rounds.
ValueId unsigned_lanes_to_floats(LegalBuilder& code, ValueId x, TypeId type) {
  const ValueId high = code.convert(Op::VIToF, type, code.apply(Op::VShrU, {x, 16}));
  const ValueId low = code.convert(Op::VIToF, type, code.apply(Op::VAnd, {x, low_mask(16)}));
  return code.apply(Op::VFAdd, {code.apply(Op::VFMul, {high, code.float_constant(type, 0x1p16)}), low});
}

// A word with its top bit set is halved, keeping the lost bit for the sake of rounding, and the result is doubled.
ValueId unsigned_word_to_float(LegalBuilder& code, ValueId x, TypeId type) {
  const ValueId top = code.apply(Op::ShrU, {x, 63});
  const ValueId fitted = code.apply(Op::Or, {code.apply(Op::ShrU, {x, top}), code.apply(Op::And, {x, top})});
  const ValueId factor = code.convert(Op::IToF, type, code.apply(Op::Add, {top, 1}));
  return code.apply(Op::FMul, {code.convert(Op::IToF, type, fitted), factor});
}

// The upper half of the range is moved down into that of the signed conversion.
ValueId float_to_full_unsigned(LegalBuilder& code, ValueId x, TypeId type) {
  const ValueId middle = code.float_constant(code.type_of(x), static_cast<double>(sign_bit(type)));
  const ValueId lower = code.apply(Op::VMaxS, {code.convert(Op::VFToI, type, x), 0});
  const ValueId moved = code.convert(Op::VFToI, type, code.apply(Op::VFSub, {x, middle}));
  const ValueId upper = code.apply(Op::VOr, {moved, sign_bit(type)});
  return code.choose(code.apply(Op::VFLe, {middle, x}), upper, lower);
}

}  // namespace

ValueId expand_float_sign(LegalBuilder& code, const Step& step) {
  const ValueId bits = bits_of(code, step.operands[0]);
  const u64 sign = sign_bit(step.type);
  const bool flips = lane_op_of(step) == Op::FNeg;
  return code.bitcast(flips ? code.apply(Op::VXor, {bits, sign}) : code.apply(Op::VAnd, {bits, ~sign}), step.type);
}

// Adding the least float that has no fraction bits rounds to nearest; the other modes correct that by one.
ValueId expand_rounding(LegalBuilder& code, const Step& step) {
  const Op op = lane_op_of(step);
  const ValueId x = step.operands[0];
  const ValueId whole = code.float_constant(step.type, lane_type(step.type) == kF32 ? 0x1p23 : 0x1p52);
  const ValueId sign = code.apply(Op::VAnd, {bits_of(code, x), sign_bit(step.type)});
  const ValueId magnitude = code.apply(Op::VFAbs, {x});
  const auto one_if_less = [&](ValueId a, ValueId b) {
    const ValueId less = code.apply(Op::VFLt, {a, b});
    if (!is_vector(step.type)) return code.convert(Op::IToF, step.type, code.resize(less, kI32, false));
    return code.bitcast(code.apply(Op::VAnd, {less, bits_of(code, code.float_constant(step.type, 1))}), step.type);
  };

  ValueId result = code.apply(Op::VFSub, {code.apply(Op::VFAdd, {magnitude, whole}), whole});
  if (op == Op::FTrunc) result = code.apply(Op::VFSub, {result, one_if_less(magnitude, result)});
  result = with_bits_set(code, result, sign);
  if (op == Op::FFloor) result = code.apply(Op::VFSub, {result, one_if_less(x, result)});
  if (op == Op::FCeil) result = with_bits_set(code, code.apply(Op::VFAdd, {result, one_if_less(result, x)}), sign);
  return code.choose(code.apply(Op::VFLt, {magnitude, whole}), result, x);
}

ValueId expand_integer_to_float(LegalBuilder& code, const Step& step) {
  const ValueId x = step.operands[0];
  const TypeId from = code.type_of(x);
  const bool is_signed = lane_op_of(step) == Op::IToF;
  if (lane_bits(from) < 32)
    return code.convert(Op::VIToF, step.type, code.resize(x, with_lanes(from, kI32), is_signed));
  if (!is_vector(from)) {
    NX_CHECK(!is_signed);
    return from == kI64 ? unsigned_word_to_float(code, x, step.type)
                        : code.convert(Op::IToF, step.type, code.resize(x, kI64, false));
  }
  if (lane_bits(from) == 32 && !is_signed) return unsigned_lanes_to_floats(code, x, step.type);
  if (lane_bits(from) == 64 && lane_type(step.type) == kF64) return words_to_doubles(code, x, is_signed);
  return expand_by_lanes(code, step);
}

ValueId expand_float_to_integer(LegalBuilder& code, const Step& step) {
  const ValueId x = step.operands[0];
  const u32 width = lane_bits(step.type);
  const bool is_signed = lane_op_of(step) == Op::FToI;
  if (width < 32 || (step.type == kI32 && !is_signed)) {
    const ValueId wide = code.convert(Op::VFToI, with_lanes(step.type, width < 32 ? kI32 : kI64), x);
    const ValueId raised = code.apply(Op::VMaxS, {wide, is_signed ? -sign_bit(step.type) : 0});
    return code.resize(code.apply(Op::VMinS, {raised, low_mask(is_signed ? width - 1 : width)}), step.type, true);
  }
  if (is_vector(step.type) && (is_signed || width == 64)) return expand_by_lanes(code, step);
  NX_CHECK(!is_signed);
  return float_to_full_unsigned(code, x, step.type);
}

// The bits are moved into place, and a multiplication corrects the exponent, of subnormal halves too.
ValueId expand_from_half(LegalBuilder& code, const Step& step) {
  constexpr u32 kLargestFinite = 0x7BFF << 13;
  constexpr u32 kExponentBits = 0x7F800000;
  const TypeId integers = bits_type(step.type);
  const ValueId half = code.resize(step.operands[0], integers, false);
  const ValueId magnitude = code.apply(Op::VShl, {code.apply(Op::VAnd, {half, 0x7FFF}), 13});
  const ValueId scaled =
      code.apply(Op::VFMul, {code.bitcast(magnitude, step.type), code.float_constant(step.type, 0x1p112)});
  const ValueId room = code.apply(Op::VSub, {code.constant(integers, kLargestFinite), magnitude});
  const ValueId special = code.apply(Op::VAnd, {code.apply(Op::VShrS, {room, 31}), kExponentBits});
  const ValueId sign = code.apply(Op::VShl, {code.apply(Op::VAnd, {half, 0x8000}), 16});
  return with_bits_set(code, scaled, code.apply(Op::VOr, {special, sign}));
}

ValueId expand_to_half(LegalBuilder& code, ValueId x) {
  const auto pattern = [](float value) { return std::bit_cast<u32>(value); };
  const ValueId bits = bits_of(code, x);
  const ValueId magnitude = code.apply(Op::And, {bits, low_mask(31)});
  const ValueId top = code.apply(Op::ShrU, {magnitude, 13});

  // The last place of 0.5 is the unit of subnormal halves, so the addition does the rounding.
  const ValueId aligned = code.apply(Op::FAdd, {code.bitcast(magnitude, kF32), code.float_constant(kF32, 0.5)});
  const ValueId subnormal = code.apply(Op::Sub, {bits_of(code, aligned), pattern(0.5F)});
  const ValueId rebiased = code.apply(Op::Add, {magnitude, low_mask(12) - pattern(0x1p-15F)});
  const ValueId rounded = code.apply(Op::ShrU, {code.apply(Op::Add, {rebiased, code.apply(Op::And, {top, 1})}), 13});
  const ValueId normal = code.apply(Op::MinU, {rounded, 0x7C00});
  const ValueId nan = code.apply(Op::Or, {code.apply(Op::And, {top, 0x3FF}), 0x7E00});

  ValueId half = code.choose(code.apply(Op::LtU, {magnitude, pattern(0x1p-14F)}), subnormal, normal);
  half = code.choose(code.apply(Op::GtU, {magnitude, pattern(INFINITY)}), nan, half);
  const ValueId sign = code.apply(Op::And, {code.apply(Op::ShrU, {bits, 16}), 0x8000});
  return code.resize(code.apply(Op::Or, {half, sign}), kI16, false);
}

}  // namespace nx::legal
