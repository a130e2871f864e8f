// ir/eval/sha256_constants.h: the round constants of SHA-256, for the reference semantics and the back ends.
#pragma once

#include <array>

#include "support/integers.h"

namespace nx {

// The first 32 bits of the fractions of the cube roots of the first 64 primes.
inline constexpr std::array<u32, 64> kSha256Constants = [] {
  std::array<u32, 64> constants{};
  for (u32 found = 0, number = 2; found < constants.size(); ++number) {
    u32 divisor = 2;
    while (number % divisor != 0) ++divisor;
    if (divisor != number) continue;
    u128 root = 0;
    for (u128 bit = u128{1} << 35; bit != 0; bit >>= 1) {
      if ((root | bit) * (root | bit) * (root | bit) <= u128{number} << 96) root |= bit;
    }
    constants[found++] = static_cast<u32>(root);
  }
  return constants;
}();

}  // namespace nx
