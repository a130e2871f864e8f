// opt/callees.h: what the optimizer remembers of finished functions, for the sake of their callers.
#pragma once

#include <memory>
#include <vector>

#include "ir/body.h"
#include "ir/module.h"

namespace nx {

// What a call may do. The defaults are the worst case.
struct Summary {
  bool reads = true;            // memory other than its own stack slots and constant globals
  bool writes = true;           // memory other than its own stack slots
  bool writes_anywhere = true;  // and not just within what the parameters in `written_params` point into
  bool must_run = true;         // it may trap, run forever, or have an ordered effect
  bool returns_fresh = false;   // its one pointer result is null, or points into memory that nothing else reaches
  // One bit for each of the first 64 parameters.
  u64 written_params = ~u64{0};
  u64 captured_params = ~u64{0};  // the pointer may be kept, returned or turned into a number

  bool operator==(const Summary&) const = default;
};

struct Callee {
  Summary summary;
  std::unique_ptr<const Body> body;  // optimized but not legalized; only if a caller may inline it
  u32 cost = 0;                      // of that body, roughly in machine instructions
  u32 depth = 0;                     // of the calls inlined into it
  u64 record_params = 0;             // a bit for each pointer that it uses only at constant offsets
  bool has_loop = false;
  bool calls_itself = false;
  bool has_tail_call = false;
  u32 frame_bytes = 0;
};

// Shared by all threads. A function's entry is written once, by the thread that optimizes it, and only those read it
// that name the function; compiling callees first, one component of the call graph per thread, makes that safe.
class Callees {
 public:
  explicit Callees(const Module& module) : entries_(module.functions.size()) {}

  Callee& operator[](FuncId id) { return entries_[id.index]; }
  const Callee& operator[](FuncId id) const { return entries_[id.index]; }
  // Null unless it was kept. Such a function needs code of its own only if finished code still refers to it.
  const Body* kept_body(FuncId id) const { return entries_[id.index].body.get(); }

 private:
  std::vector<Callee> entries_;
};

}  // namespace nx
