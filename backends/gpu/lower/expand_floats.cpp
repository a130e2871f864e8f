// backends/gpu/lower/expand_floats.cpp: operations on f32 and f64, mostly in integer arithmetic.
#include "backends/gpu/lower/expansions.h"

namespace nx::gpu {
namespace {

// The IEEE format that is as wide as some type.
struct FloatFormat {
  explicit FloatFormat(TypeId like)
      : real(size_of(like) == 4 ? kF32 : kF64),
        bits(integer_type(size_of(like))),
        fraction_bits(real == kF32 ? 23 : 52),
        bias(real == kF32 ? 127 : 1023) {}

  u64 hidden_bit() const { return u64{1} << fraction_bits; }
  u64 sign_bit() const { return u64{1} << (bit_width(bits) - 1); }
  u64 infinity() const { return sign_bit() - hidden_bit(); }

  TypeId real;
  TypeId bits;
  i64 fraction_bits;
  i64 bias;
};

// `significand` (an i64) times two to the `exponent` (an i32).
struct Scaled {
  Number significand;
  Number exponent;
};

// The exact result of an fma. The lowest bit of the magnitude may stand for further ones.
struct ExactSum {
  Number is_negative;
  Scaled magnitude;
};

// 128 bits, as two of i64.
struct Wide {
  Number high;
  Number low;
};

Number as_float(const Number& bits) { return convert(Op::Bitcast, FloatFormat(bits.type()).real, bits); }
Number magnitude_of(const Number& bits) { return bits & ~FloatFormat(bits.type()).sign_bit(); }
Number negate_if(const Number& condition, const Number& x) { return choose(condition, -x, x); }

Wide negate_if(const Number& condition, const Wide& x) {
  return {choose(condition, ~x.high + resize(equal(x.low, 0), kI64), x.high), negate_if(condition, x.low)};
}

Wide wide_sum(const Wide& a, const Wide& b) {
  const Number low = a.low + b.low;
  return {a.high + b.high + resize(below(low, b.low), kI64), low};
}

// Of an i64. 64 for zero.
Number leading_zeros(const Number& x) {
  const Number high = resize(x >> 32, kI32);
  return choose(equal(high, 0), apply(Op::Clz32, resize(x, kI32)) + 32, apply(Op::Clz32, high));
}

Scaled take_apart(const Number& bits) {
  const FloatFormat format(bits.type());
  const Number biased = resize(magnitude_of(bits) >> format.fraction_bits, kI32);
  const Number fraction = bits & (format.hidden_bit() - 1);
  return {resize(choose(equal(biased, 0), fraction, fraction | format.hidden_bit()), kI64),
          apply(Op::MaxU, biased, 1) - (format.bias + format.fraction_bits)};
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

Wide shift_sticky(const Wide& x, const Number& distance) {
  const Number is_near = below(distance, 64);
  const Number count = resize(distance, kI64);
  const Number near = shift_sticky(x.low, distance) | ((x.high << 1) << ~count);
  const Number far = shift_sticky(x.high, distance - 64) | resize(differs(x.low, 0), kI64);
  return {choose(is_near, x.high >> count, x.high.constant(0)), choose(is_near, near, far)};
}

// The bits of the nearest float. A magnitude of zero gives +0.
Number round_to_bits(const Number& is_negative, const Scaled& magnitude, const FloatFormat& format) {
  const Scaled x = with_top_bit_at(magnitude, 63);
  const Number biased = x.exponent + (63 + format.bias);
  const Number normal = apply(Op::MaxS, biased, 1);
  const Number quarters =
      resize(shift_sticky(x.significand, normal - biased + (61 - format.fraction_bits)), format.bits);
  const Number rounded = (quarters + 1 + ((quarters >> 2) & 1)) >> 2;
  const Number field = resize(apply(Op::MinU, normal, 2 * format.bias + 1) - 1, format.bits) << format.fraction_bits;
  const Number sign = resize(is_negative, format.bits) << (bit_width(format.bits) - 1);
  return choose(equal(magnitude.significand, 0), sign.constant(0),
                sign | apply(Op::MinU, field + rounded, format.infinity()));
}

// These two take the bits of finite numbers, of which only `c` may be zero.
ExactSum fuse_singles(const Number& a, const Number& b, const Number& c) {
  const Scaled x = take_apart(a);
  const Scaled y = take_apart(b);
  const Scaled product = with_top_bit_at({x.significand * y.significand, x.exponent + y.exponent}, 61);
  Scaled addend = with_top_bit_at(take_apart(c), 61);
  addend.exponent = choose(equal(magnitude_of(c), 0), product.exponent, addend.exponent);
  const Number exponent = apply(Op::MaxS, product.exponent, addend.exponent);
  const Number sum = negate_if(is_negative(a ^ b), shift_sticky(product.significand, exponent - product.exponent)) +
                     negate_if(is_negative(c), shift_sticky(addend.significand, exponent - addend.exponent));
  return {is_negative(sum), {apply(Op::Abs, sum), exponent}};
}

// Both terms start at bit 124 or 125 and end in 20 zeros, so a shift loses bits only where little can cancel.
ExactSum fuse_doubles(const Number& a, const Number& b, const Number& c) {
  const Scaled x = with_top_bit_at(take_apart(a), 62);
  const Scaled y = with_top_bit_at(take_apart(b), 62);
  const Scaled z = with_top_bit_at(take_apart(c), 61);
  const Wide product{high_product(x.significand, y.significand), x.significand * y.significand};
  const Wide addend{z.significand, c.constant(0)};
  const Number of_product = x.exponent + y.exponent;
  const Number of_addend = choose(equal(magnitude_of(c), 0), of_product, z.exponent - 64);
  const Number exponent = apply(Op::MaxS, of_product, of_addend);
  const Wide sum = wide_sum(negate_if(is_negative(a ^ b), shift_sticky(product, exponent - of_product)),
                            negate_if(is_negative(c), shift_sticky(addend, exponent - of_addend)));
  const Wide magnitude = negate_if(is_negative(sum.high), sum);
  const Number excess = exponent.constant(64) - leading_zeros(magnitude.high);
  return {is_negative(sum.high), {shift_sticky(magnitude, excess).low, exponent + excess}};
}

}  // namespace

Number high_product(const Number& a, const Number& b) {
  const u32 half = bit_width(a.type()) / 2;
  const u64 mask = low_mask(half);
  const Number low = (a & mask) * (b & mask);
  const Number middle = (a >> half) * (b & mask) + (low >> half);
  const Number other = (a & mask) * (b >> half) + (middle & mask);
  return (a >> half) * (b >> half) + (middle >> half) + (other >> half);
}

Number is_nan(const Number& x) { return apply(Op::GtU, magnitude_of(bits_of(x)), FloatFormat(x.type()).infinity()); }

Number exact_fma(const Number& a, const Number& b, const Number& c) {
  const FloatFormat format(a.type());
  const Number x = bits_of(a);
  const Number y = bits_of(b);
  const Number z = bits_of(c);
  const Number larger = apply(Op::MaxU, magnitude_of(x), magnitude_of(y));
  const Number has_zero = equal(apply(Op::MinU, magnitude_of(x), magnitude_of(y)), 0);
  const Number infinity = ((x ^ y) & format.sign_bit()) | format.infinity();
  const Number is_invalid =
      apply(Op::GtU, larger, format.infinity()) | has_zero | is_nan(c) | equal(infinity ^ z, format.sign_bit());
  const Number quiet_nan = x.constant(static_cast<i64>(format.infinity() | format.hidden_bit() / 2));
  const Number of_zero_product = choose(equal(magnitude_of(z), 0), z & (x ^ y), z);
  const ExactSum sum = format.real == kF32 ? fuse_singles(x, y, z) : fuse_doubles(x, y, z);
  const Number of_finite_terms =
      choose(has_zero, of_zero_product, round_to_bits(sum.is_negative, sum.magnitude, format));
  const Number of_finite_product = choose(below(magnitude_of(z), format.infinity()), of_finite_terms, z);
  return as_float(choose(below(larger, format.infinity()), of_finite_product, choose(is_invalid, quiet_nan, infinity)));
}

Number long_to_float(const Number& x, TypeId type, bool is_signed) {
  const Scaled magnitude{is_signed ? apply(Op::Abs, x) : x, x.constant(kI32, 0)};
  return as_float(round_to_bits(is_signed ? is_negative(x) : x.constant(kBool, 0), magnitude, FloatFormat(type)));
}

Number float_to_long(const Number& x, bool is_signed) {
  const Number bits = bits_of(x);
  const Scaled parts = take_apart(bits);
  const Number zero = parts.significand.constant(0);
  const Number whole =
      choose(is_negative(parts.exponent), parts.significand >> resize(apply(Op::MinU, -parts.exponent, 63), kI64),
             parts.significand << resize(parts.exponent, kI64));
  const Number fits = apply(Op::LtS, parts.exponent, (is_signed ? 63 : 64) - FloatFormat(x.type()).fraction_bits);
  const Number positive = choose(fits, whole, zero.constant(is_signed ? INT64_MAX : -1));
  const Number negative = is_signed ? choose(fits, -whole, zero.constant(INT64_MIN)) : zero;
  return choose(is_nan(x), zero, choose(is_negative(bits), negative, positive));
}

// No step of this rounds.
Number round_by_floor(const Number& x, bool is_to_nearest) {
  const FloatFormat format(x.type());
  const auto power_of_two = [&](i64 n) {
    return as_float(x.constant(format.bits, (format.bias + n) << format.fraction_bits));
  };
  const Number half = power_of_two(-1);
  const Number size = apply(Op::FAbs, x);
  const Number whole = apply(Op::FFloor, size);
  const Number rest = apply(Op::FSub, size, whole);
  const Number halved = apply(Op::FMul, whole, half);
  const Number is_odd = apply(Op::FLt, apply(Op::FFloor, halved), halved);
  const Number goes_up = apply(Op::FLt, half, rest) | (apply(Op::FEq, rest, half) & is_odd);
  const Number rounded = is_to_nearest ? choose(goes_up, apply(Op::FAdd, whole, power_of_two(0)), whole) : whole;
  return as_float(bits_of(rounded) | (bits_of(x) & format.sign_bit()));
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
