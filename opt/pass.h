// opt/pass.h: what a pass is given, and what it reports.
//
// A pass starts with every block reachable and every operand resolved. It may leave operands unresolved, but must
// erase the blocks that it cuts off.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "ir/analysis/dominators.h"
#include "ir/analysis/loops.h"
#include "ir/builder.h"
#include "opt/callees.h"

namespace nx {

// Each includes the one before it. `Little` leaves nothing new to fold; `Blocks` is any change to the blocks or edges.
enum class Changed : u8 { Nothing, Little, Instrs, Blocks };

inline Changed& operator|=(Changed& total, Changed added) { return total = std::max(total, added); }

// One function on its way through the passes, with the analyses of its control flow, which are made when asked for.
class PassContext {
 public:
  // `remarks` may be null.
  PassContext(const Module& module, Body& body, Callees& callees, Arena& scratch, Arena& analyses, std::string* remarks)
      : module(module), body(body), callees(callees), scratch(scratch), analyses_(analyses), remarks_(remarks) {
    analyses_.reset();
  }

  const Module& module;
  Body& body;
  Callees& callees;
  Arena& scratch;  // is emptied after each pass

  const BlockOrder& order() { return order_ ? *order_ : order_.emplace(body, analyses_); }
  const Dominators& dominators() { return dominators_ ? *dominators_ : dominators_.emplace(body, order(), analyses_); }
  const LoopForest& loops() { return loops_ ? *loops_ : loops_.emplace(body, order(), analyses_); }
  // For a pass that changes blocks and then needs the three above again. It ends the life of the old ones.
  void forget_analyses();

  // A builder that folds.
  Builder builder() const;
  // Whether it has a convergent operation or a merge point, so that its branches must stay as the source has them.
  bool keeps_structure = false;

  bool wants_remarks() const { return remarks_ != nullptr; }
  void remark(Location location, std::string_view text) const;

 private:
  Arena& analyses_;
  std::string* remarks_;
  std::optional<BlockOrder> order_;
  std::optional<Dominators> dominators_;
  std::optional<LoopForest> loops_;
};

// When a row of the pass table is worth running.
enum class When : u8 {
  Always,
  Loops,        // the function has one
  Slots,        // it has a stack slot
  AfterChange,  // the last row of another kind changed more than a little
};

struct Pass {
  std::string_view name;
  Changed (*run)(PassContext& context);
  u32 level = 1;  // the lowest at which it runs; at 0 it is required
  When when = When::Always;
  bool restructures = false;  // so it leaves alone a function that keeps its structure
};

}  // namespace nx
