// backends/gpu/lower/expand_floats.cpp: f32 operations in integer arithmetic.
#include "backends/gpu/lower/expansions.h"

namespace nx::gpu {
namespace {

constexpr i64 kSignBit = 0x80000000;
constexpr i64 kInfinity = 0x7F800000;
constexpr i64 kHiddenBit = 0x800000;

// `significand` (an i64) times two to the `exponent` (an i32).
struct Scaled {
  Number significand;
  Number exponent;
};

Number as_float(const Number& bits) { return convert(Op::Bitcast, kF32, bits); }
Number magnitude_of(const Number& bits) { return bits & ~kSignBit; }
Number negate_if(const Number& condition, const Number& x) { return choose(condition, -x, x); }

Scaled take_apart(const Number& bits) {
  const Number biased = magnitude_of(bits) >> 23;
  const Number fraction = bits & (kHiddenBit - 1);
  return {resize(choose(equal(biased, 0), fraction, fraction | kHiddenBit), kI64), apply(Op::MaxU, biased, 1) - 150};
}

Scaled with_top_bit_at(const Scaled& x, i64 bit) {
  const Number count = leading_zeros(x.significand) - (63 - bit);
  return {x.significand << resize(count, kI64), x.exponent - count};
}

// The lowest bit records whether anything was shifted out.
Number shift_sticky(const Number& x, const Number& distance) {
  const Number count = resize(apply(Op::MinU, distance, 63), kI64);
  const Number kept = x >> count;
  return kept | resize(differs(kept << count, x), kI64);
}

// The bits of the nearest f32 to a magnitude that is not zero.
Number round_to_bits(const Scaled& magnitude) {
  const Scaled x = with_top_bit_at(magnitude, 63);
  const Number biased = x.exponent + (63 + 127);
  const Number normal = apply(Op::MaxS, biased, 1);
  const Number quarters = resize(shift_sticky(x.significand, normal - biased + 38), kI32);
  const Number rounded = (quarters + 1 + ((quarters >> 2) & 1)) >> 2;
  return apply(Op::MinU, ((apply(Op::MinU, normal, 255) - 1) << 23) + rounded, kInfinity);
}

Number finite_fma(const Number& a, const Number& b, const Number& c) {
  const Scaled x = take_apart(a);
  const Scaled y = take_apart(b);
  const Scaled product = with_top_bit_at({x.significand * y.significand, x.exponent + y.exponent}, 61);
  Scaled addend = with_top_bit_at(take_apart(c), 61);
  addend.exponent = choose(equal(magnitude_of(c), 0), product.exponent, addend.exponent);
  const Number exponent = apply(Op::MaxS, product.exponent, addend.exponent);
  const Number sum = negate_if(is_negative(a ^ b), shift_sticky(product.significand, exponent - product.exponent)) +
                     negate_if(is_negative(c), shift_sticky(addend.significand, exponent - addend.exponent));
  const Number sign = resize(sum >> 32, kI32) & kSignBit;
  return choose(equal(sum, 0), a.constant(0), sign | round_to_bits({apply(Op::Abs, sum), exponent}));
}

}  // namespace

Number leading_zeros(const Number& x) {
  const Number high = resize(x >> 32, kI32);
  return choose(equal(high, 0), apply(Op::Clz32, resize(x, kI32)) + 32, apply(Op::Clz32, high));
}

Number is_nan(const Number& x) { return apply(Op::GtU, magnitude_of(bits_of(x)), kInfinity); }

Number exact_fma(const Number& a, const Number& b, const Number& c) {
  const Number x = bits_of(a);
  const Number y = bits_of(b);
  const Number z = bits_of(c);
  const Number larger = apply(Op::MaxU, magnitude_of(x), magnitude_of(y));
  const Number has_zero = equal(apply(Op::MinU, magnitude_of(x), magnitude_of(y)), 0);
  const Number infinity = ((x ^ y) & kSignBit) | kInfinity;
  const Number is_invalid = apply(Op::GtU, larger, kInfinity) | has_zero | is_nan(c) | equal(infinity ^ z, kSignBit);
  const Number of_huge_product = choose(is_invalid, x.constant(0x7FC00000), infinity);
  const Number of_zero_product = choose(equal(magnitude_of(z), 0), z & (x ^ y), z);
  const Number of_finite_product =
      choose(below(magnitude_of(z), kInfinity), choose(has_zero, of_zero_product, finite_fma(x, y, z)), z);
  return as_float(choose(below(larger, kInfinity), of_finite_product, of_huge_product));
}

Number long_to_float(const Number& x, bool is_signed) {
  const Number zero = x.constant(kI32, 0);
  const Number sign = is_signed ? resize(x >> 32, kI32) & kSignBit : zero;
  return as_float(choose(equal(x, 0), zero, sign | round_to_bits({is_signed ? apply(Op::Abs, x) : x, zero})));
}

Number float_to_long(const Number& x, bool is_signed) {
  const Number bits = bits_of(x);
  const Scaled parts = take_apart(bits);
  const Number zero = parts.significand.constant(0);
  const Number whole =
      choose(is_negative(parts.exponent), parts.significand >> resize(apply(Op::MinU, -parts.exponent, 63), kI64),
             parts.significand << resize(parts.exponent, kI64));
  const Number fits = apply(Op::LtS, parts.exponent, is_signed ? 40 : 41);
  const Number positive = choose(fits, whole, zero.constant(is_signed ? INT64_MAX : -1));
  const Number negative = is_signed ? choose(fits, -whole, zero.constant(INT64_MIN)) : zero;
  return choose(is_nan(x), zero, choose(is_negative(bits), negative, positive));
}

Number half_to_float(const Number& x) {
  const Number bits = resize(x, kI32);
  const Number magnitude = bits & 0x7FFF;
  const Number scale = as_float(bits.constant((127 - 24) << 23));
  const Number subnormal = bits_of(apply(Op::FMul, convert(Op::UToF, kF32, magnitude), scale));
  const Number bias = choose(below(magnitude, 0x7C00), bits.constant(112 << 23), bits.constant(224 << 23));
  return as_float(choose(below(magnitude, 0x400), subnormal, (magnitude << 13) + bias) | ((bits & 0x8000) << 16));
}

}  // namespace nx::gpu
