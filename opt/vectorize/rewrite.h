// opt/vectorize/rewrite.h: the parts that write the code for a plan.
#pragma once

#include "opt/vectorize/plan.h"

namespace nx::vectorize {

// The code before the vector loops, which decides how many turns they may do. It runs the affine part of the first
// turn.
class Guards {
 public:
  // Takes the place of the jump into the loop. Whatever fails a test goes to `scalar`.
  Guards(PassContext& context, Plan& plan, BlockId scalar);

  // Writes the tests, and gives the number of turns that are safe: at least `fewest`.
  ValueId count_safe_turns(u32 fewest);
  // Ends the guards. What is written to `code()` afterwards still runs before any vector loop.
  void continue_at(BlockId block, std::span<const ValueId> arguments);
  Builder& code() { return code_; }

  // What an affine value is in the first turn.
  ValueId first(ValueId value);
  // What it is in the turn of that number, written by `code`.
  ValueId in_turn(Builder& code, ValueId value, ValueId turn);

 private:
  void expect(ValueId condition);
  ValueId first_number(ValueId value);
  ValueId fewer(ValueId a, ValueId b);
  ValueId steps_within(ValueId distance, i64 step);
  ValueId turns_until_wrap(ValueId value, bool is_signed);
  ValueId turns_in_order(const Requirement& requirement);
  ValueId turns_allowed(u32 place);
  ValueId first_address(const Access& access);
  ValueId are_apart(const Access& earlier, const Access& later, ValueId turns);

  Plan& plan_;
  Builder code_;
  BlockId scalar_;
  std::span<ValueId> firsts_;  // by place in Plan::values
};

// Writes a loop that does the turns from `from` up to `to`, `lanes` at a time; there is at least one such group.
// `results` has each reduction's value before, and is given its value after. `code` is left after the loop.
void write_vector_loop(PassContext& context, Plan& plan, Guards& guards, Builder& code, u32 lanes,
                       std::array<ValueId, 2> from_to, std::span<ValueId> results);

}  // namespace nx::vectorize
