// tools/conform/conform.h: proves a back end against the interpreter, opcode by opcode, from the table alone.
#pragma once

#include "driver/run.h"
#include "ir/op_info.h"

namespace nx::conform {

struct Request {
  Options options;  // the target, and how to compile for it
  Engine engine = Engine::Compiled;
  std::vector<u32> levels{0, 2};
  u64 seed = 1;
  std::vector<OpInfo> rows;
};

struct Report {
  std::vector<std::string> failures;   // the first of each opcode
  std::vector<const OpInfo*> written;  // rows that name a test
  u32 not_offered = 0;
  u32 driven = 0;
  u32 instances = 0;
  u32 laws = 0;
  u64 probes = 0;
  u64 cases = 0;
};

// No other thread may be running. The report points into the request.
Report check_conformance(const Request& request);

std::string report_text(const Request& request, const Report& report);

}  // namespace nx::conform
