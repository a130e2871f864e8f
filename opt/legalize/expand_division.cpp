// opt/legalize/expand_division.cpp: division by a constant as a multiplication by its scaled, rounded-up reciprocal.
// Granlund and Montgomery, "Division by Invariant Integers using Multiplication", 1994.
#include "opt/legalize/expansions.h"
#include "support/check.h"

namespace nx::legal {
namespace {

// The least multiplier above 2^power / divisor, and how far its product with the divisor passes 2^power.
struct Reciprocal {
  u128 multiplier;
  u128 excess;
};

Reciprocal reciprocal_of(u64 divisor, u32 power) {
  const u128 below = ~u128{0} >> (128 - power);  // the divisor is no power of two, so one less has the same quotient
  return {below / divisor + 1, divisor - 1 - below % divisor};
}

u32 log2_rounded_up(u64 value) { return static_cast<u32>(std::bit_width(value - 1)); }

// The even and the odd lanes are each multiplied in lanes of twice the width.
ValueId high_lane_products(LegalBuilder& code, ValueId x, u64 factor, bool is_signed) {
  const TypeId type = code.type_of(x);
  const u32 width = lane_bits(type);
  const Op shift_down = is_signed ? Op::VShrS : Op::VShrU;
  const ValueId pairs = code.bitcast(x, vector_type(integer_type(width / 4), size_of(type)));
  const ValueId even = is_signed ? code.apply(shift_down, {code.apply(Op::VShl, {pairs, width}), width})
                                 : code.apply(Op::VAnd, {pairs, low_mask(width)});
  const ValueId odd = code.apply(shift_down, {pairs, width});
  const ValueId low = code.apply(Op::VShrU, {code.apply(Op::VMul, {even, factor}), width});
  const ValueId high = code.apply(Op::VAnd, {code.apply(Op::VMul, {odd, factor}), ~low_mask(width)});
  return code.bitcast(code.apply(Op::VOr, {low, high}), type);
}

// The high half of the product, shifted right. The factor is below 2^width, also where `x` is signed.
ValueId scaled_product(LegalBuilder& code, ValueId x, u64 factor, u32 shift, bool is_signed) {
  const TypeId type = code.type_of(x);
  const Op shift_down = is_signed ? Op::VShrS : Op::VShrU;
  if (size_of(type) < 8) {
    const ValueId product = code.apply(Op::Mul, {code.resize(x, kI64, is_signed), factor});
    return code.resize(code.apply(shift_down, {product, bit_width(type) + shift}), type, is_signed);
  }
  if (is_vector(type)) return code.apply(shift_down, {high_lane_products(code, x, factor, is_signed), shift});
  ValueId high = code.apply(is_signed ? Op::SMulHi : Op::UMulHi, {x, factor});
  // The multiplication read such a factor as 2^64 less.
  if (is_signed && factor >= sign_bit(type)) high = code.apply(Op::Add, {high, x});
  return code.apply(shift_down, {high, shift});
}

ValueId unsigned_quotient(LegalBuilder& code, ValueId x, u64 divisor) {
  const TypeId type = code.type_of(x);
  const u32 width = lane_bits(type);
  const auto twos = static_cast<u32>(std::countr_zero(divisor));
  if (std::has_single_bit(divisor)) return code.apply(Op::VShrU, {x, twos});

  const u32 shift = log2_rounded_up(divisor) - 1;
  const Reciprocal plain = reciprocal_of(divisor, width + shift);
  if (plain.excess <= u128{1} << shift)
    return scaled_product(code, x, static_cast<u64>(plain.multiplier), shift, false);
  if (twos > 0) {
    // A shorter dividend leaves room for any excess.
    const auto multiplier = static_cast<u64>(reciprocal_of(divisor >> twos, width + shift - twos).multiplier);
    return scaled_product(code, code.apply(Op::VShrU, {x, twos}), multiplier, shift - twos, false);
  }
  // The multiplier needs one bit more than a lane has, so its top bit is added separately, without overflow.
  const u64 low_bits = zero_extend(static_cast<u64>(reciprocal_of(divisor, width + shift + 1).multiplier), width);
  const ValueId partial = scaled_product(code, x, low_bits, 0, false);
  const ValueId half_rest = code.apply(Op::VShrU, {code.apply(Op::VSub, {x, partial}), 1});
  return code.apply(Op::VShrU, {code.apply(Op::VAdd, {half_rest, partial}), shift});
}

// What to add to a signed number so that shifting it right truncates toward zero.
ValueId rounding_bias(LegalBuilder& code, ValueId x, u32 shift) {
  const u32 width = lane_bits(code.type_of(x));
  return code.apply(Op::VShrU, {shift == 1 ? x : code.apply(Op::VShrS, {x, width - 1}), width - shift});
}

// For a positive divisor of at most 2^(width - 1).
ValueId signed_quotient(LegalBuilder& code, ValueId x, u64 divisor) {
  const u32 width = lane_bits(code.type_of(x));
  if (divisor == 1) return x;
  if (std::has_single_bit(divisor)) {
    const u32 shift = log2_rounded_up(divisor);
    return code.apply(Op::VShrS, {code.apply(Op::VAdd, {x, rounding_bias(code, x, shift)}), shift});
  }
  u32 shift = 0;
  while (reciprocal_of(divisor, width + shift).excess > u128{2} << shift) ++shift;
  const auto multiplier = static_cast<u64>(reciprocal_of(divisor, width + shift).multiplier);
  return code.apply(Op::VSub,
                    {scaled_product(code, x, multiplier, shift, true), code.apply(Op::VShrS, {x, width - 1})});
}

bool has_clear_upper_half(const Body& body, ValueId word) {
  const Instr* source = body.definition(word);
  if (source == nullptr || source->operand_count != 2) return source != nullptr && source->op == Op::Zext;
  const std::optional<i64> constant = body.integer_constant(body.resolve(source->inline_operands[1]));
  if (source->op == Op::ShrU) return (constant.value_or(0) & 63) >= 32;
  return source->op == Op::And && fits_unsigned(static_cast<u64>(constant.value_or(-1)), 32);
}

ValueId product_with(LegalBuilder& code, ValueId x, u64 factor) {
  if (std::has_single_bit(factor)) return code.apply(Op::Shl, {x, std::countr_zero(factor)});
  return code.apply(Op::Mul, {x, factor});
}

}  // namespace

std::optional<ValueId> divide_by_constant(LegalBuilder& code, const Step& step) {
  const Op op = lane_op_of(step);
  const ValueId x = step.operands[0];
  const u64 bits = code.uniform_constant(step.operands[1]).value_or(0);
  if (bits == 0) return std::nullopt;

  const bool is_signed = op == Op::DivS || op == Op::RemS;
  const bool is_negative = is_signed && static_cast<i64>(bits) < 0;
  const u64 magnitude = zero_extend(is_negative ? -bits : bits, lane_bits(step.type));
  const bool is_shift = std::has_single_bit(magnitude);
  if (is_vector(step.type) && !is_shift && (lane_bits(step.type) == 64 || code.machine().vector_bytes == 0)) {
    return expand_by_lanes(code, step);
  }
  // Without a high product, 64 bits take four multiplications and 32 bits one.
  if (step.type == kI64 && !is_shift && fits_unsigned(bits, 32) && !code.is_native(Op::UMulHi, kI64) &&
      has_clear_upper_half(code.body(), x)) {
    const Op narrow = op == Op::DivS || op == Op::DivU ? Op::DivU : Op::RemU;
    return code.resize(code.apply(narrow, {code.resize(x, kI32, false), bits}), kI64, false);
  }
  if (op == Op::RemU && is_shift) return code.apply(Op::And, {x, magnitude - 1});

  const ValueId quotient = is_signed ? signed_quotient(code, x, magnitude) : unsigned_quotient(code, x, magnitude);
  if (op == Op::RemS || op == Op::RemU) return code.apply(Op::Sub, {x, product_with(code, quotient, magnitude)});
  return is_negative ? code.apply(Op::VNeg, {quotient}) : quotient;
}

ValueId divide_narrow_scalar(LegalBuilder& code, const Step& step) {
  NX_CHECK(size_of(step.type) < 4);
  const bool is_signed = step.op == Op::DivS || step.op == Op::RemS;
  const ValueId wide = code.apply(
      step.op, {code.resize(step.operands[0], kI32, is_signed), code.resize(step.operands[1], kI32, is_signed)});
  return code.resize(wide, step.type, is_signed);
}

}  // namespace nx::legal
