// tools/conform/batch.h: many probes as one program. A harness in Nx, with the target's real runtime, runs each case
// and writes what it leaves to stdout, so whatever can run a program can run a batch.
#pragma once

#include "driver/compilation.h"
#include "tools/conform/probes.h"

namespace nx::conform {

// Loads the harness for the compilation's target. False after an error.
bool load_harness(Compilation& compilation);

enum class Flushing : bool { WhenFull, AfterEachCase };

// It borrows the harness and the probes.
std::unique_ptr<BodyProvider> make_batch(const BodyProvider& harness, std::span<const Probe> probes,
                                         std::span<const u8> noise, Flushing flushing);

// How many bytes the harness writes for a case: the probe's results, then the patches.
u64 record_bytes(u64 result_bytes, const Case& item);

}  // namespace nx::conform
