// opt/analysis/interval.h: ranges of integers, and what each opcode makes of them. All values are read as signed.
#pragma once

#include "ir/op.h"
#include "ir/types.h"

namespace nx {

// Both ends belong to it. It is empty only in code that never runs.
struct Interval {
  i64 low = 0;
  i64 high = 0;

  bool is_natural() const { return low >= 0; }
  bool holds(Interval other) const { return low <= other.low && other.high <= high; }
  bool operator==(const Interval&) const = default;
};

inline Interval full_interval(TypeId type) {
  if (type == kBool) return {0, 1};
  const i64 high = static_cast<i64>(low_mask(bit_width(type)) >> 1);
  return {~high, high};
}
inline Interval hull(Interval a, Interval b) { return {std::min(a.low, b.low), std::max(a.high, b.high)}; }
inline Interval intersection(Interval a, Interval b) { return {std::max(a.low, b.low), std::min(a.high, b.high)}; }

// Whether `result_interval` knows anything of this opcode.
bool has_interval_rule(Op op);
// For one or two integer operands; `from` is the type of the first. Whatever may wrap gives the whole type.
Interval result_interval(Op op, TypeId type, TypeId from, Interval a, Interval b);

}  // namespace nx
