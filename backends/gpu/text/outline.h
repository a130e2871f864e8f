// backends/gpu/text/outline.h: the statements of a kernel, as the text emitter prints them.
#pragma once

#include "backends/common/structure.h"
#include "backends/gpu/prepare.h"

namespace nx::gpu {

// In lockstep, every thread passes every barrier, and one that has no business there is asleep until some label.
enum class StepKind : u8 {
  Sleep,           // until `label`
  Wake,            // if the thread waits for `label`
  BreakIfAsleep,   // from the Block that it starts
  BreakUnlessAny,  // from the loop, for the whole block, unless a thread waits for `label`
  Finish,          // the terminator of `block`, and then sleep for good
};

struct Step {
  StepKind kind = StepKind::Sleep;
  u32 label = 0;
  BlockId block;
};

// A Code statement without a block stands for the step that its `number` names.
struct Outline {
  Structure statements;  // with single exits
  std::vector<Step> steps;
  // A thread that fails a check goes on to the barriers. It writes no global memory, and leaves loops without one.
  // Its indices and divisors must be made harmless, but valid ones must stay, since they may steer it to a barrier.
  bool carries_on = false;
  std::vector<u32> barriers_before;  // each statement

  bool holds_barrier(u32 opening) const { return barriers_before[statements[opening].link] > barriers_before[opening]; }
};

// With `needs_uniform_barriers`, the result passes WGSL's uniformity analysis. That may split the kernel's blocks.
Outline make_outline(const Module& module, PreparedKernel& kernel, bool needs_uniform_barriers, Arena& arena);

// uniformity.cpp: whether the text alone shows that all threads reach each barrier together.
bool has_uniform_barriers(const PreparedKernel& kernel, const Outline& outline);
// lockstep.cpp: takes labelled statements in which each barrier is a block of its own, and gives such statements.
Structure put_in_lockstep(const Body& body, const Outline& labelled, std::vector<Step>& steps, Arena& arena);

}  // namespace nx::gpu
