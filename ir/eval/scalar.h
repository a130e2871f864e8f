// ir/eval/scalar.h: the semantics of the commonest scalar opcodes. They are inline so that the interpreter's loop can
// have a case for each, with `op` known, and still no second copy of what they mean.
#pragma once

#include <bit>
#include <cmath>
#include <limits>

#include "ir/op.h"
#include "support/integers.h"

namespace nx::eval {

u64 uncommon_integer(Op op, u32 width, u64 a, u64 b, u64 c);

// On canonical operands of `width` bits. Of the result, only as many bits as its type has count.
[[gnu::always_inline]] inline u64 integer_result(Op op, u32 width, u64 a, u64 b, u64 c = 0) {
  const u64 count = b & (width - 1);
  // Sign extension keeps the unsigned order as well, so comparisons need no width.
  switch (op) {
    case Op::Add: return a + b;
    case Op::Sub: return a - b;
    case Op::Mul: return a * b;
    case Op::And: return a & b;
    case Op::Or: return a | b;
    case Op::Xor: return a ^ b;
    case Op::Shl: return a << count;
    case Op::ShrS: return static_cast<u64>(static_cast<i64>(a) >> count);
    case Op::ShrU: return zero_extend(a, width) >> count;
    case Op::Zext: return zero_extend(a, width);
    case Op::Eq: return a == b;
    case Op::Ne: return a != b;
    case Op::LtS: return static_cast<i64>(a) < static_cast<i64>(b);
    case Op::LeS: return static_cast<i64>(a) <= static_cast<i64>(b);
    case Op::GtS: return static_cast<i64>(a) > static_cast<i64>(b);
    case Op::GeS: return static_cast<i64>(a) >= static_cast<i64>(b);
    case Op::LtU: return a < b;
    case Op::LeU: return a <= b;
    case Op::GtU: return a > b;
    case Op::GeU: return a >= b;
    default: return uncommon_integer(op, width, a, b, c);
  }
}

template <typename Float>
using BitsOf = std::conditional_t<sizeof(Float) == 4, u32, u64>;

template <typename Float>
Float float_from(u64 bits) {
  return std::bit_cast<Float>(static_cast<BitsOf<Float>>(bits));
}

// Arithmetic gives one NaN, whichever the host made, so that folded code is the same from every host.
template <typename Float>
u64 rounded_bits(Float value) {
  return std::bit_cast<BitsOf<Float>>(std::isnan(value) ? std::numeric_limits<Float>::quiet_NaN() : value);
}

template <typename Float>
u64 uncommon_float(Op op, u64 a, u64 b, u64 c);

template <typename Float>
[[gnu::always_inline]] inline u64 float_result(Op op, u64 a, u64 b, u64 c = 0) {
  const Float x = float_from<Float>(a);
  const Float y = float_from<Float>(b);
  switch (op) {
    case Op::FAdd: return rounded_bits(x + y);
    case Op::FSub: return rounded_bits(x - y);
    case Op::FMul: return rounded_bits(x * y);
    case Op::FDiv: return rounded_bits(x / y);
    case Op::FEq: return x == y;
    case Op::FNe: return x != y;
    case Op::FLt: return x < y;
    case Op::FLe: return x <= y;
    default: return uncommon_float<Float>(op, a, b, c);
  }
}

}  // namespace nx::eval
