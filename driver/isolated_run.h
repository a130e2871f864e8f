// driver/isolated_run.h: runs a program for a tool that compares what it prints, and that must outlive it.
#pragma once

#include "driver/run.h"
#include "ir/device/device.h"
#include "runtime/host/process.h"

namespace nx {

// In a child process with a time limit, where an internal error is a message and a status like any other.
ChildResult run_guarded(u32 seconds, const std::function<int()>& work);

// In such a process. `load` fills the compilation's bodies, or gives false after an error. The
// output is the program's stdout and stderr, and whatever the compiler has to say.
ChildResult run_isolated(const Options& options, Engine engine, const std::function<bool(Compilation&)>& load);

// The same for the bodies as they are, with no optimizer, in this process.
ChildResult run_in_interpreter(const BodyProvider& bodies, u64 most_branches = ~u64{0}, Device* device = nullptr);

// The status in words, and the output if it is text.
std::string describe_end(const ChildResult& result);

}  // namespace nx
