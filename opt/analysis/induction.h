// opt/analysis/induction.h: the values of a loop that move by the same step in every iteration, and how often it turns.
#pragma once

#include "opt/pass.h"

namespace nx {

// In iteration k, counted from 0, the value is `start + k * step`, wrapping. A pointer's step is an i64 of bytes.
// Both are available before the loop.
struct Evolution {
  ValueId start;
  ValueId step;

  explicit operator bool() const { return static_cast<bool>(start); }
};

// A branch that every iteration reaches, and that stays in the loop while `counter relation limit`.
struct CountedExit {
  BlockId block;
  BlockId outside;
  ValueId counter;
  Op relation = Op::None;
  ValueId limit;
};

// How many times an exit is passed before it is taken, as an unsigned i64. That is so if `condition` is true.
struct TurnCount {
  ValueId turns;
  ValueId condition;
};

// Whether it has a single entry and a single latch, and may run for long.
inline bool is_worth_optimizing(const Body& body, const Loop& loop) {
  return loop.entering && loop.latch && !body[loop.header].is_cold && !body[loop.header].is_remainder;
}

// One loop that has a single entry and a single latch. Some answers are computed by new instructions just before the
// loop, which dead-code removal takes away again if nothing comes of them.
class Induction {
 public:
  Induction(PassContext& context, LoopId id);

  const Loop& loop() const { return loops_[id_]; }
  std::span<const BlockId> blocks() const { return loops_.blocks(id_); }
  bool is_invariant(ValueId value) const { return !loops_.contains(id_, body_.defining_block(value)); }
  // Writes at the end of the block before the loop, and folds.
  Builder& before_loop();

  // What each iteration adds to a parameter of the header, if that is a constant.
  std::optional<i64> constant_step(ValueId param) const;
  // Whether `evolution` has an answer. This adds nothing.
  bool evolves(ValueId value, u32 depth = 0) const;
  Evolution evolution(ValueId value);
  // The value in the iteration numbered `turn`, an i64.
  ValueId value_after(Builder& builder, Evolution evolution, ValueId turn) const;

  // Of the edges that leave the loop.
  u32 exit_count() const;
  // The last such exit before the back edge.
  std::optional<CountedExit> counted_exit() const;
  std::optional<TurnCount> turn_count(const CountedExit& exit);

 private:
  static constexpr u32 kDeepest = 5;

  // Gives the instruction that steps it, or null.
  const Instr* stepping_of(ValueId param) const;
  Evolution evolution_of_param(ValueId param);
  Evolution evolution_of_instr(const Instr& instr);
  std::optional<CountedExit> exit_at(BlockId block) const;

  Body& body_;
  const LoopForest& loops_;
  const Dominators& dominators_;
  LoopId id_;
  Builder builder_;
};

}  // namespace nx
