// tools/fuzz/launches.h: runs a program that launches generated kernels, with its host in the interpreter.
//
// A trap does not end the program. The kernel's writable slices come back as zeros, except the first, which gets a
// number for the trap. Each run has a process of its own, so the compilation stays as it was.
#pragma once

#include "driver/isolated_run.h"

namespace nx::fuzz {

// A race, a missed barrier, an endless loop and the lack of a launch make it fail as the interpreter does: with 1.
ChildResult run_on_reference_device(Compilation& compilation, u64 most_branches);
ChildResult run_on_chosen_device(Compilation& compilation, u32 level);

}  // namespace nx::fuzz
