// tools/conform/probes.h: a probe is a small function around one instruction, with the cases that it is run on.
//
// Pointers point into an arena of windows, each a page between two guard pages. Before a case the harness fills some
// patches of the arena, and after it shows the probe's results and those patches.
#pragma once

#include <optional>

#include "ir/builder.h"
#include "tools/conform/inputs.h"

namespace nx::conform {

inline constexpr u64 kWindowBytes = 4096;
inline constexpr u64 kWindowCount = 4;

enum class Shape : u8 {
  Plain,     // loads the operands and stores the result
  Crowded,   // with every register taken, the operands still needed afterwards, and junk above narrow integers
  Reloaded,  // after a call, so that floats and vectors come back from the stack
  Repeated,  // the first two operands are one value
  Local,     // the pointers are those of stack slots, which the optimizer may turn into registers
};

// As the harness declares it.
struct Patch {
  u64 offset = 0;  // in the arena
  u64 size = 0;
  u64 source = 0;  // in the noise
};

struct Case {
  Operands operands;  // a pointer to memory is an offset in the arena
  std::array<Patch, kWindowCount> patches{};
};

struct Probe {
  Instance instance;
  Shape shape = Shape::Plain;
  std::array<std::optional<Datum>, 4> constants;
  std::vector<Case> cases;

  std::string text() const;
};

// Every probe of one instance.
std::vector<Probe> plan_probes(const Instance& instance, Inputs& inputs);

// A probe takes the address of a case's operands, of the arena, of its results, of the noise, and of a function that
// does nothing, whose signature is `idle`.
Signature probe_signature();
void write_probe(const Probe& probe, SignatureId idle, Builder& builder);
// Each operand has at least 8 bytes, and they follow one another.
constexpr u32 operand_bytes(TypeId type) { return std::max(size_of(type), 8U); }
// The instruction's own result comes first.
u64 result_bytes(const Probe& probe, const Target& target);

}  // namespace nx::conform
