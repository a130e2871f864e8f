// opt/vectorize/plan.h: what the vectorizer learns about one loop, and the steps that learn it and act on it.
//
// A "turn" is one run of the scalar loop's body, counted from 0. A vector loop does one turn in each lane.
#pragma once

#include <array>

#include "opt/analysis/aliases.h"
#include "opt/vectorize/lane_builder.h"

namespace nx::vectorize {

inline constexpr u32 kFewestLanes = 4;  // so that only lanes of 8 or 16 bits ever leave part of a vector unused

// A constant plus multiples of what some values are in the first turn.
struct Sum {
  struct Term {
    ValueId value;
    u64 factor = 0;
    bool operator==(const Term&) const = default;
  };
  std::array<Term, 3> terms;  // sorted by value, with the unused ones last
  u64 constant = 0;
};

enum class Shape : u8 {
  Affine,     // changes by `step` from turn to turn; by 0 if it is the same in all
  Varying,    // differs between turns, but depends on no earlier one
  Reduction,  // a running result that only the next turn reads
};

struct ValueFacts {
  Shape shape = Shape::Affine;
  bool is_anchored = false;    // affine, but only computable once the tests that precede it have passed
  bool is_needed = false;      // as a vector
  bool is_read_later = false;  // after the loop
  u32 reduction = 0;           // its place in Plan::reductions
  u32 uses_inside = 0;
  i64 step = 0;
  Sum start;
};

struct Reduction {
  ValueId param;
  ValueId next;
  Op op = Op::None;  // a subtraction counts as an addition, unless it is of floats
  // Of a 32-bit sum of short numbers or of their products: the extensions, of which the second may be none. The
  // target adds those in pairs, so the sums have half the lanes.
  std::array<ValueId, 2> factors;
};

// What must hold in each turn that a vector loop does. The operands are affine.
struct Requirement {
  enum class Kind : u8 { True, False, Unequal, Below, AtMost, NoWrap };
  Kind kind = Kind::True;
  bool is_signed = false;
  bool is_anchored = false;
  bool is_check = false;  // and not an exit
  ValueId a;
  ValueId b;
};

struct Access {
  InstrId instr;
  bool is_store = false;
  u32 size = 0;
  ValueId pointer;
  i64 offset = 0;
  i64 step = 0;
  Sum address;  // with the offset
  // Where each arm of a branch ends in a store to one place, the last arm's stands for them all.
  bool is_deferred = false;
  bool is_certain = false;  // made in every turn

  bool is_same_place(const Access& other) const {
    return address.terms == other.address.terms && address.constant == other.address.constant && step == other.step &&
           size == other.size;
  }
};

// Two places in Plan::accesses, of which at least one is a store, that only a test at run time can tell apart.
struct Overlap {
  u32 earlier = 0;
  u32 later = 0;
};

// The one exit of a loop that tests at the end of each turn. A vector loop may do the last turn of such a loop too.
struct FinalTest {
  BlockId block;
  u32 exit = 0;  // a position among the block's successors
  u32 requirement = 0;
};

// One Plan serves all loops of a function, one after another.
class Plan {
 public:
  explicit Plan(PassContext& context);
  void start(LoopId id);

  bool is_inside(ValueId value) const { return loops.contains(loop, body.defining_block(value)); }
  // Of a value inside the loop.
  ValueFacts& operator[](ValueId value) { return facts_[places_[value]]; }
  u32 place_of(ValueId value) const { return places_[value]; }
  ValueFacts& add_value(ValueId value);
  // Of any value.
  ValueFacts facts_of(ValueId value) const;
  bool is_uniform(ValueId value) const {
    return !is_inside(value) || (shape_of(value) == Shape::Affine && step_of(value) == 0);
  }
  Shape shape_of(ValueId value) const { return is_inside(value) ? facts_[places_[value]].shape : Shape::Affine; }
  i64 step_of(ValueId value) const { return is_inside(value) ? facts_[places_[value]].step : 0; }

  bool is_summed_in_pairs(ValueId value) const {
    return shape_of(value) == Shape::Reduction && reductions[facts_[places_[value]].reduction].factors[0];
  }

  bool runs_every_turn(BlockId block) const { return dominators.dominates(block, loops[loop].latch); }
  // What a parameter of the header gets from outside, and from the turn before.
  ValueId initial(ValueId param) const { return argument(loops[loop].entering, param); }
  ValueId next(ValueId param) const { return argument(loops[loop].latch, param); }
  ValueId argument(BlockId from, ValueId param) const {
    return body.operand(body.terminator(from), body[param].position);
  }

  // Gives false, for the step that gives up to return.
  bool refuse(std::string_view why) {
    refusal = why;
    return false;
  }

  Body& body;
  const LoopForest& loops;
  const Dominators& dominators;
  const Target target;
  std::optional<Aliases> aliases;  // made for the first loop that gets as far as its dependences
  LoopId loop;

  ArenaVector<ValueId> values;  // all that the loop defines, each after its operands
  ArenaVector<Reduction> reductions;
  ArenaVector<Requirement> requirements;  // these two in the order of the program
  ArenaVector<Access> accesses;
  ArenaVector<Overlap> overlaps;
  std::optional<FinalTest> final_test;
  std::optional<u64> turns;  // an estimate
  u32 lanes = 0;
  u32 tail_lanes = 0;  // of a second, narrower vector loop, or else 0
  std::string_view refusal;

 private:
  SideTable<ValueId, u32> places_;
  ArenaVector<ValueFacts> facts_;
};

// In their order. Each gives false if the loop stays scalar.
bool classify_loop(Plan& plan);
bool choose_lanes(Plan& plan);
bool check_dependences(Plan& plan);
bool is_profitable(Plan& plan);

// affine.cpp
// Fills in the step and start, if the instruction's result is affine. Its operands all are.
bool derive_affine(const Plan& plan, const Instr& instr, ValueFacts& result);
Sum start_of(const Body& body, ValueId value);

}  // namespace nx::vectorize
