// driver/compilation.h: one input file on its way through the compiler. This is the library's front door:
// `check_input` or `load_input` first, then build.h or run.h.
#pragma once

#include <functional>
#include <optional>

#include "frontend/frontend.h"
#include "ir/module.h"
#include "ir/target/board.h"
#include "support/phase_times.h"

namespace nx {

class Backend;
struct BackendOptions;
using BackendFactory = std::unique_ptr<Backend> (*)(const Module&, const BackendOptions&);

struct Options {
  std::string path;  // Nx source, or text IR if it ends in ".nxir"
  std::vector<std::string> import_dirs;
  Target target;
  Board board;
  u32 vlen = 128;  // of the processor that QEMU emulates
  u32 level = 2;
  u32 jobs = 0;  // threads; 0 leaves it to the size of the program and the machine
  bool unchecked = false;
  bool debug_info = false;
  bool traces_traps = false;  // only for machine code, and with `debug_info`
  bool warnings = false;
  bool has_scalar_runtime = false;
  bool uses_libc = false;     // `load_for_output` sets these two
  bool has_launcher = false;  // the output carries its own host for `device`
  bool check_all_std = false;
  std::vector<std::string> libraries;
  std::vector<std::string> library_dirs;
  bool interprets = false;        // the program is to run in the interpreter
  std::string device = "interp";  // where `launch` runs
  bool time_kernels = false;
  std::string gpu_language;       // the name of the target, if it is a GPU's
  bool writes_es_module = false;  // as its header, in place of JSON
  u32 lanes = 32;                 // of a subgroup on that one

  Colour colour = Colour::No;
  bool json_diagnostics = false;
  bool shows_progress = false;

  // For looking inside the compiler.
  bool verify = false;
  bool time_passes = false;
  bool remarks = false;
  std::string dump_after;
  std::string shown_function = "main";  // by `--emit html`
  std::vector<std::string> disabled_passes;
  BackendFactory backend = nullptr;  // in place of the target's, for tests that watch or spoil its work
};

struct Compilation {
  Options options;
  SourceMap sources;
  Diagnostics diagnostics;
  PhaseTimes times;
  std::string log;  // dumps and remarks

  std::unique_ptr<front::Program> program;  // null for text IR
  std::unique_ptr<BodyProvider> bodies;

  PhaseTimes* times_if_wanted() { return options.time_passes ? &times : nullptr; }
  const Module& module() const { return bodies->module(); }
};

// Adds the file that the options name to `sources`. Null after an error.
const SourceFile* read_input(Compilation& compilation, SourceProvider& provider);

// Both give false after an error. The second also fills `bodies`.
bool check_input(Compilation& compilation, SourceProvider& provider, Entry entry, u32 test_index = 0);
bool load_input(Compilation& compilation, SourceProvider& provider, Entry entry, u32 test_index = 0);

// Calls `work`, and turns what code generation finds wrong with the input into a diagnostic.
void catch_input_errors(Compilation& compilation, const std::function<void()>& work);

// The log, the diagnostics and the times since the last call, as they are shown on stderr.
std::string take_report(Compilation& compilation);

}  // namespace nx
