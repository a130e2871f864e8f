// opt/analysis/facts.h: the comparisons that are known to hold at each point, because a branch or check decided them.
#pragma once

#include "opt/pass.h"

namespace nx {

// Instructions are numbered down the dominator tree, so all that a point dominates is one run of numbers.
using Point = u32;
using FactId = Id<struct FactTag>;

// `value + shift`, wrapping, stands in `relation` to `other`.
struct Fact {
  ValueId value;
  ValueId other;
  Op relation = Op::None;
  bool is_within_length = false;  // from a bounds check, so neither side is negative
  i32 shift = 0;
  Point first = 0;
  Point end = 0;
  FactId outer;  // the one before it about the same value that holds wherever it does
};

// Whether the check compares with a length. Indexing a slice whose length is negative is misuse of raw memory.
inline bool is_bounds_check(const Instr& check) {
  return check.aux == static_cast<u32>(TrapReason::Index) || check.aux == static_cast<u32>(TrapReason::Slice);
}

// They are about the instructions and values that exist when it is made, and outlive the checks that they come from.
class Facts {
 public:
  explicit Facts(PassContext& context);

  Point point_of(InstrId id) const { return points_[id]; }
  Point end_of(BlockId block) const { return points_[body_.terminator(block)]; }

  const Fact& operator[](FactId id) const { return facts_[id.index]; }
  bool has_any(ValueId value) const { return about_.covers(value) && about_[value].size > 0; }
  // The latest that holds just before the point. `outer` leads to the others.
  FactId innermost(ValueId value, Point point) const;

 private:
  void number_instrs(const Dominators& dominators);
  void add_from_edge(BlockId block);
  void add_condition(ValueId condition, bool holds, bool is_within_length, u32 depth = 0);
  void add_comparison(ValueId value, Op relation, ValueId other, bool is_within_length);
  void sort_by_value();

  Body& body_;
  Arena& arena_;
  SideTable<InstrId, Point> points_;
  SideTable<BlockId, Point> subtree_ends_;
  SideTable<ValueId, Range> about_;
  std::span<Fact> facts_;
  ArenaVector<Fact> found_;
  Point first_ = 0;  // of the facts being added
  Point end_ = 0;
};

}  // namespace nx
