// tests/fuzzers/build_line.h: an input's last line says how it is built, such as `// build: --target wgsl -O1`.
// So the choice is mutated with the input, survives its reduction, and can be given to `nxc build` as it stands.
#pragma once

#include "driver/build.h"
#include "support/random.h"

namespace nx::fuzzers {

// The input with a new line, for a GPU if it has entry points for one.
std::string with_random_build_line(std::string_view input, SeededRandom& random);

// As the line of `input` says, with the verifier on.
Options options_for(std::string_view input, std::string path);

// Builds the input in memory, and never runs it. False if it is refused with a message.
bool build_input(std::string_view input, std::string path);

}  // namespace nx::fuzzers
