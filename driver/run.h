// driver/run.h: runs a loaded program, with this process's stdin, stdout and stderr.
#pragma once

#include "driver/compilation.h"

namespace nx {

enum class Engine : bool { Compiled, Interpreter };

// `load_input`, with the runtime that this way of running needs.
bool load_for_run(Compilation& compilation, SourceProvider& provider, Engine engine, Entry entry, u32 test_index = 0);

// Reports a module that this processor cannot run.
bool check_runs_here(Compilation& compilation);

// `arguments` starts with the program's name. The compilation's report is printed before the program starts.
// Gives the program's exit status, or nothing after an error. Code for the host takes over the process and ends it,
// so whoever wants to go on calls this from `run_in_child`.
std::optional<int> run_program(Compilation& compilation, Engine engine, std::span<const std::string> arguments);

}  // namespace nx
