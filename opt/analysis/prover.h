// opt/analysis/prover.h: decides comparisons between integer values from their intervals, facts and definitions.
#pragma once

#include "opt/analysis/ranges.h"

namespace nx {

class Prover {
 public:
  Prover(PassContext& context, Ranges& ranges);

  // Whether `a relation b` holds just before the point. `fuel` bounds the search; at 0, only intervals count.
  bool proves(ValueId a, Op relation, ValueId b, Point point, u32 fuel);
  // The same for the comparison of a bounds check, whose greater side is a length.
  bool proves_in_bounds(ValueId a, Op relation, ValueId b, Point point, u32 fuel);

 private:
  // `a <= b + slack`, without wrapping.
  struct Goal {
    ValueId a;
    ValueId b;
    i64 slack = 0;
    Point point = 0;
    u32 depth = 0;
  };

  bool proves_unsigned(Goal goal, bool b_is_length);
  bool proves_unequal(ValueId a, ValueId b, Point point, u32 depth);
  bool holds(const Goal& goal);
  bool holds_with(const Goal& goal, ValueId a, ValueId b, i128 added_slack);
  bool follows_from_facts(const Goal& goal, Interval a, Interval b);
  bool follows_from_lesser(const Goal& goal);
  bool follows_from_greater(const Goal& goal);
  bool follows_from_sum(const Goal& goal, ValueId x, ValueId y);
  bool follows_by_induction(const Goal& goal);
  bool follows_from_loop_limit(const Goal& goal);
  Interval interval(ValueId value, const Goal& goal) const { return ranges_.at(value, goal.point, 1); }

  Body& body_;
  const Dominators& dominators_;
  Ranges& ranges_;
  const Facts& facts_;
  ArenaVector<Goal> assumed_;
  u32 fuel_ = 0;
};

}  // namespace nx
