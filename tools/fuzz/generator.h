// tools/fuzz/generator.h: random Nx programs whose behaviour is fully defined, traps included, and that always end.
#pragma once

#include <string>

#include "support/integers.h"

namespace nx::fuzz {

// Declarations whose names all start with `prefix`. The program is the function `prefix` + "main". It shows what it
// computes through the functions of the prelude in batch.cpp.
std::string generate_program(u64 seed, const std::string& prefix);

}  // namespace nx::fuzz
