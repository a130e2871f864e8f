// support/integers.h: the integer types under the names that Nx gives them, and helpers on their bits.
#pragma once

#include <cstddef>
#include <cstdint>

namespace nx {

using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using i8 = std::int8_t;
using i16 = std::int16_t;
using i32 = std::int32_t;
using i64 = std::int64_t;
__extension__ using u128 = unsigned __int128;
__extension__ using i128 = __int128;

// `alignment` is a power of two.
constexpr u64 align_up(u64 value, u64 alignment) { return (value + alignment - 1) & ~(alignment - 1); }

// In these three, `bits` is 1 to 64.
constexpr u64 low_mask(u32 bits) { return ~u64{0} >> (64 - bits); }
constexpr u64 zero_extend(u64 value, u32 bits) { return value & low_mask(bits); }
constexpr i64 sign_extend(u64 value, u32 bits) { return static_cast<i64>(value << (64 - bits)) >> (64 - bits); }

constexpr bool fits_signed(i64 value, u32 bits) { return sign_extend(static_cast<u64>(value), bits) == value; }
constexpr bool fits_unsigned(u64 value, u32 bits) { return zero_extend(value, bits) == value; }

// Spreads every input bit over the high half of the result, which is the half that hash tables use.
constexpr u64 hash_combine(u64 seed, u64 value) { return ((seed >> 29) ^ seed ^ value) * 0x9E3779B97F4A7C15; }

}  // namespace nx
