// opt/optimizer.h: takes one body at a time from its source to the form that a back end accepts.
// Each thread has its own Optimizer. For each function, callees first: `load`, `optimize`, `legalize`.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "opt/callees.h"
#include "support/arena.h"
#include "support/phase_times.h"

namespace nx {

// Sees the body after loading, and after each pass that runs.
using PassObserver = std::function<void(std::string_view step, const Body& body)>;

struct OptimizerOptions {
  u32 level = 2;
  bool verify = false;     // after loading and after every pass
  std::string dump_after;  // a pass's name, "load" or "all"
  std::vector<std::string> disabled_passes;
  bool remarks = false;
  PassObserver observer;
  PhaseTimes* times = nullptr;  // this thread's own
};

// Each pass once, in the order of its first run.
std::vector<std::string_view> pass_names();
// A required pass cannot be disabled.
bool is_required_pass(std::string_view name);

struct Pass;
class PassContext;
enum class Changed : u8;

// An InternalError that leaves it names the pass and the function.
class Optimizer {
 public:
  Optimizer(const Module& module, OptimizerOptions options, Callees& callees);
  ~Optimizer();

  // Folds instructions as they are built, above -O0. Leaves no unreachable block.
  void load(BodyLoader& loader, FuncId function, Body& body);
  // Also fills the function's entry in `Callees`, above -O0.
  void optimize(Body& body);
  // The passes that would be wasted on a body that is only inlined. It also takes a copy of a kept body.
  void finish(Body& body);
  // The last step at every level, which starts with `finish`.
  void legalize(Body& body);
  // False if no pass has this name. "summarize" fills the function's entry in `Callees`, for "inline".
  bool run_pass(std::string_view name, Body& body);

  // The text since the last call: IR for `dump_after`, and lines of "FILE:LINE:COL: remark: TEXT".
  std::string take_dumps() { return std::exchange(dumps_, {}); }
  std::string take_remarks() { return std::exchange(remarks_, {}); }

 private:
  void run_all(std::span<const Pass> passes, Body& body);
  PassContext context_for(Body& body);
  Changed run(const Pass& pass, PassContext& context);
  void inspect(std::string_view step, const Body& body);

  const Module& module_;
  OptimizerOptions options_;
  Callees& callees_;
  Arena scratch_;
  Arena analyses_;
  std::string dumps_;
  std::string remarks_;
};

}  // namespace nx
