// backends/riscv/integer_sequence.h: short runs of instructions that make a constant in one register.
#pragma once

#include "backends/riscv/opcodes.h"

namespace nx::riscv {

// The first step starts from zero, and each other one from the step before.
struct IntegerSequence {
  struct Step {
    Opcode opcode;
    i32 immediate;
  };

  std::array<Step, 8> steps{};
  u32 size = 0;
};

IntegerSequence integer_sequence(i64 value, FeatureSet features);

}  // namespace nx::riscv
