// frontend/check/coverage.h: which values the arms of a `match` leave out, and which arms no value chooses.
// Cost: n log n in the patterns while they do not nest; nested ones can be exponential, so the work has a limit.
// Source: Maranget, "Warnings for pattern matching".
#pragma once

#include "frontend/check/checker.h"

namespace nx::front {

struct Coverage {
  std::vector<bool> is_chosen;  // for each pattern of each arm, in order
  std::string missing;          // the first few, as in "`None`, `Some(Red)`"
  bool is_too_complex = false;
};

// The patterns have been checked, without an error. Integers and strings are never covered without a `_`.
Coverage find_coverage(Checker& checker, const SyntaxTree& tree, const BodyFacts& facts, NodeId match);

}  // namespace nx::front
