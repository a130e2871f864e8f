// backends/common/backend.h: what the driver asks of a back end for a CPU or for WebAssembly.
#pragma once

#include "backends/common/function_code.h"
#include "ir/body.h"
#include "support/phase_times.h"

namespace nx {

struct BackendOptions {
  bool optimize = true;  // without it, the same selection and allocator run without their searches
  bool verify = false;   // runs the allocation checker
  bool assembly = false;
  bool debug_info = false;  // lines and frame steps
  PhaseTimes* times = nullptr;
  u64 memory_end = 0;  // of a bare-metal board
};

// Each thread has one, which keeps its scratch memory from function to function.
class Backend {
 public:
  virtual ~Backend() = default;

  // The body has been legalised for its function's target. It may be changed.
  virtual FunctionCode compile(Body& body) = 0;
  // The first code of an executable: it calls the runtime's `start` with the initial stack and no hooks.
  virtual FunctionCode entry_point() = 0;
};

}  // namespace nx
