// support/random.h: seeded random numbers for tests and tools, the same on every host. Steele, Lea and Flood's
// SplitMix.
#pragma once

#include <iterator>

#include "support/integers.h"

namespace nx {

class SeededRandom {
 public:
  explicit SeededRandom(u64 seed) : state_(seed) {}

  u64 next() {
    u64 bits = state_ += 0x9E3779B97F4A7C15;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
    return bits ^ bits >> 31;
  }
  // `limit` is not 0.
  u32 below(u64 limit) { return static_cast<u32>(u128{next()} * limit >> 64); }
  bool one_in(u32 count) { return below(count) == 0; }
  template <typename Items>
  const auto& pick(const Items& items) {
    return std::data(items)[below(std::size(items))];
  }

 private:
  u64 state_;
};

}  // namespace nx
