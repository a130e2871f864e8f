// opt/analysis/ranges.h: the interval of each integer value at each point.
#pragma once

#include "opt/analysis/facts.h"
#include "opt/analysis/interval.h"

namespace nx {

// What one fact says in plain arithmetic: `value <= other + offset`, or `value >= other + offset`.
struct Bounds {
  std::optional<i64> upper_offset;
  std::optional<i64> lower_offset;
};

// It reads definitions as it answers, so the instructions that exist when it is made must keep their meaning.
class Ranges {
 public:
  explicit Ranges(PassContext& context);

  const Facts& facts() const { return facts_; }
  // Wherever the value exists.
  Interval of(ValueId value) const;
  // `depth` is how many definitions and facts away it may look for more than `of` knows.
  Interval at(ValueId value, Point point, u32 depth = 2) const;
  // `own` and `other` are intervals of the fact's two values.
  Bounds bounds_from(const Fact& fact, Interval own, Interval other) const;

  // Until the next call, the value is taken not to be negative. It may be none.
  void assume_length(ValueId value) { length_ = value; }

  // The facts about one value that any question reads.
  static constexpr u32 kMostFacts = 8;

 private:
  struct Known {
    Interval interval;
    bool is_known = false;
  };

  Interval from_definition(ValueId value, Point point, u32 depth) const;
  Interval from_arguments(ValueId param, bool back_edges, u32 depth) const;
  Interval narrowed(const Fact& fact, Interval own, Interval other) const;
  Interval of_loop_param(ValueId param);
  bool only_counts(ValueId value, ValueId param, i64 direction, u32& fuel) const;

  const Body& body_;
  const Kernel* kernel_;  // that the body is, if any
  const BlockOrder& order_;
  Facts facts_;
  SideTable<ValueId, Known> known_;
  ValueId length_;
  mutable u32 fuel_ = 0;
};

}  // namespace nx
