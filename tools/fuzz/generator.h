// tools/fuzz/generator.h: random Nx programs whose behaviour is fully defined, traps included, and that always end.
#pragma once

#include <string>

#include "support/integers.h"

namespace nx::fuzz {

enum class Subject : u8 {
  Cpu,
  Kernel,  // one launch, with no race and no result that depends on the device
};

// Declarations whose names all start with `prefix`. The program is the function `prefix` + "main". It shows what it
// computes through the functions of preludes.h.
struct Program {
  std::string prefix;
  std::string text;
  Subject subject = Subject::Cpu;
  u64 seed = 0;
  bool uses_subgroups = false;
};

Program generate_program(Subject subject, u64 seed);

}  // namespace nx::fuzz
