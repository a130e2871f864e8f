// ir/eval/scalar.cpp: the semantics of integer, float and conversion opcodes.
#include "ir/eval/scalar.h"

#include <algorithm>
#include <cmath>

#include "ir/eval/families.h"

namespace nx::eval {
namespace {

u64 rotate_left(u64 value, u64 count, u32 width) {
  value = zero_extend(value, width);
  return value << (count & (width - 1)) | value >> (-count & (width - 1));
}

// Reverses the order of the `size`-bit pieces of the low `width` bits.
u64 reverse_pieces(u64 value, u32 size, u32 width) {
  u64 result = 0;
  for (u32 at = 0; at < width; at += size) result = result << size | zero_extend(value >> at, size);
  return result;
}

u64 deposit_bits(u64 source, u64 mask) {
  u64 result = 0;
  for (; mask != 0; mask &= mask - 1, source >>= 1) result |= (source & 1) << std::countr_zero(mask);
  return result;
}

u64 extract_bits(u64 source, u64 mask) {
  u64 result = 0;
  for (u32 at = 0; mask != 0; mask &= mask - 1, ++at) result |= (source >> std::countr_zero(mask) & 1) << at;
  return result;
}

u64 counted_bits(Op op, u64 a) {
  switch (op) {
    case Op::Clz32: return std::countl_zero(static_cast<u32>(a));
    case Op::Ctz32: return std::countr_zero(static_cast<u32>(a));
    case Op::Popcnt32: return std::popcount(static_cast<u32>(a));
    case Op::Clz64: return std::countl_zero(a);
    case Op::Ctz64: return std::countr_zero(a);
    case Op::Popcnt64: return std::popcount(a);
    default: no_semantics(op);
  }
}

u64 half_to_single(u64 half) {
  const u64 sign = (half & 0x8000) << 16;
  const int exponent = static_cast<int>(half >> 10 & 31);
  const u64 fraction = half & 0x3FF;
  if (exponent == 31) return sign | (fraction == 0 ? 0x7F800000 : 0x7FC00000 | fraction << 13);
  const auto significand = static_cast<float>(exponent == 0 ? fraction : fraction + 0x400);
  return sign | rounded_bits(std::ldexp(significand, std::max(exponent, 1) - 25));
}

u64 single_to_half(u64 single) {
  const u64 sign = single >> 16 & 0x8000;
  const double magnitude = std::fabs(float_from<float>(single));
  if (std::isnan(magnitude)) return sign | 0x7E00 | (single >> 13 & 0x3FF);
  if (magnitude >= 65536) return sign | 0x7C00;
  // Counts units in the last place. Rounding up out of the fraction steps the exponent, as far as infinity.
  const int exponent = std::ilogb(std::max(magnitude, 0x1p-14));
  const auto units = static_cast<u64>(std::nearbyint(std::ldexp(magnitude, 10 - exponent)));
  return sign | ((static_cast<u64>(exponent + 14) << 10) + units);
}

u64 saturated_integer(double value, u32 width, bool is_signed) {
  const u32 magnitude_bits = is_signed ? width - 1 : width;
  const double limit = 2 * static_cast<double>(u64{1} << (magnitude_bits - 1));
  if (std::isnan(value)) return 0;
  if (value >= limit) return low_mask(magnitude_bits);
  if (!is_signed) return value <= 0 ? 0 : static_cast<u64>(value);
  return static_cast<u64>(static_cast<i64>(std::max(value, -limit)));
}

template <typename Number>
u64 nearest_float(TypeId type, Number value) {
  return type == kF32 ? rounded_bits(static_cast<float>(value)) : rounded_bits(static_cast<double>(value));
}

u64 converted(Op op, TypeId to, TypeId from, u64 a) {
  const auto real = [&] { return from == kF32 ? float_from<float>(a) : float_from<double>(a); };
  switch (op) {
    case Op::Copy:
    case Op::Sext:
    case Op::Trunc:
    case Op::Bitcast:
    case Op::PtrToInt:
    case Op::IntToPtr: return a;
    case Op::Zext: return integer_result(op, bit_width(from), a, 0);
    case Op::IToF: return nearest_float(to, static_cast<i64>(a));
    case Op::UToF: return nearest_float(to, zero_extend(a, bit_width(from)));
    case Op::FToI: return saturated_integer(real(), bit_width(to), true);
    case Op::FToU: return saturated_integer(real(), bit_width(to), false);
    case Op::F32ToF64: return nearest_float(kF64, float_from<float>(a));
    case Op::F64ToF32: return nearest_float(kF32, float_from<double>(a));
    case Op::F16ToF32: return half_to_single(a);
    case Op::F32ToF16: return single_to_half(a);
    default: no_semantics(op);
  }
}

u64 scalar_result(Op op, TypeId result_type, TypeId operand_type, u64 a, u64 b, u64 c) {
  const Family family = op_info(op).family;
  if (family == Family::Convert) return converted(op, result_type, operand_type, a);
  if (family == Family::Gpu) return gpu_math(op, a, b);
  const TypeId type = family == Family::Compare ? operand_type : result_type;
  if (family == Family::Integer || !is_float(type)) return integer_result(op, bit_width(type), a, b, c);
  return type == kF32 ? float_result<float>(op, a, b, c) : float_result<double>(op, a, b, c);
}

}  // namespace

u64 uncommon_integer(Op op, u32 width, u64 a, u64 b, u64 c) {
  const auto x = static_cast<i64>(a);
  const auto y = static_cast<i64>(b);
  switch (op) {
    case Op::DivS: return y == -1 ? -a : static_cast<u64>(x / y);
    case Op::RemS: return y == -1 ? 0 : static_cast<u64>(x % y);
    case Op::DivU: return zero_extend(a, width) / zero_extend(b, width);
    case Op::RemU: return zero_extend(a, width) % zero_extend(b, width);
    case Op::Neg: return -a;
    case Op::Not: return ~a;
    case Op::Rotl:
    case Op::Rotl64: return rotate_left(a, b, width);
    case Op::Rotr:
    case Op::Rotr64: return rotate_left(a, -b, width);
    case Op::MinS: return y < x ? b : a;
    case Op::MaxS: return x < y ? b : a;
    case Op::MinU: return std::min(a, b);
    case Op::MaxU: return std::max(a, b);
    case Op::Abs: return x < 0 ? -a : a;
    case Op::Select: return a != 0 ? b : c;
    case Op::Bswap64: return reverse_pieces(a, 8, 64);
    case Op::BitReverse32: return reverse_pieces(a, 1, 32);
    case Op::UMulHi: return static_cast<u64>(u128{a} * b >> 64);
    case Op::SMulHi: return static_cast<u64>(i128{x} * y >> 64);
    case Op::Pdep: return deposit_bits(a, b);
    case Op::Pext: return extract_bits(a, b);
    case Op::Crc32: return crc32c_step(a, b);
    case Op::Opaque: return a;
    default: return counted_bits(op, a);
  }
}

template <typename Float>
u64 uncommon_float(Op op, u64 a, u64 b, u64 c) {
  constexpr u64 kSignBit = u64{1} << (8 * sizeof(Float) - 1);
  const Float x = float_from<Float>(a);
  const Float y = float_from<Float>(b);
  switch (op) {
    case Op::FMin: return y < x ? b : a;
    case Op::FMax: return x < y ? b : a;
    case Op::FNeg: return a ^ kSignBit;
    case Op::FAbs: return a & ~kSignBit;
    case Op::FSqrt: return rounded_bits(std::sqrt(x));
    case Op::FFloor: return rounded_bits(std::floor(x));
    case Op::FCeil: return rounded_bits(std::ceil(x));
    case Op::FTrunc: return rounded_bits(std::trunc(x));
    case Op::FRoundEven: return rounded_bits(std::nearbyint(x));
    case Op::FFma:
    case Op::FmaF32: return rounded_bits(std::fma(x, y, float_from<Float>(c)));
    case Op::InverseSqrtF32: return rounded_bits(1 / std::sqrt(x));
    default: no_semantics(op);
  }
}

template u64 uncommon_float<float>(Op op, u64 a, u64 b, u64 c);
template u64 uncommon_float<double>(Op op, u64 a, u64 b, u64 c);

}  // namespace nx::eval

namespace nx {

u64 evaluate_scalar(Op op, TypeId result_type, TypeId operand_type, u64 a, u64 b, u64 c) {
  return canonical_bits(result_type, eval::scalar_result(op, result_type, operand_type, a, b, c));
}

}  // namespace nx
