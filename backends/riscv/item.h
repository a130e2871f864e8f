// backends/riscv/item.h: a function as a flat list, after register allocation and before the sizes are known.
#pragma once

#include <vector>

#include "backends/common/function_text.h"
#include "backends/riscv/opcodes.h"
#include "backends/riscv/registers.h"

namespace nx::riscv {

// A vector length and lane size. The group size follows: the least that holds the lanes at VLEN 128.
struct Shape {
  u8 lanes = 0;
  u8 lane_bytes = 0;

  constexpr u32 bytes() const { return u32{lanes} * lane_bytes; }
  constexpr Shape with_lane_bytes(u32 size) const { return {lanes, static_cast<u8>(size)}; }
  constexpr Shape with_lanes(u32 count) const { return {static_cast<u8>(count), lane_bytes}; }
  constexpr bool operator==(const Shape&) const = default;
};

constexpr Shape shape_of(TypeId vector) {
  return {static_cast<u8>(lane_count(vector)), static_cast<u8>(size_of(lane_type(vector)))};
}

// The immediate of a `vsetvli` that leaves the tail and masked lanes unspecified.
u32 agnostic_type(Shape shape);

// How much of its shape an instruction depends on.
enum class Fit : u8 {
  Nothing,  // not a vector instruction
  Exact,
  Bytes,     // any lanes that fill the same bytes
  Access,    // `vle` or `vse`: lanes of this size or smaller; the opcode is changed to suit
  LaneSize,  // only lane 0 is touched
  Valid,     // any shape will do
  Partial,   // exact, but only as many lanes as the register `length` says, and the others are kept
};

struct VectorNeed {
  Fit fit = Fit::Nothing;
  Shape shape;
  u8 length = kZero;
};

struct Item {
  enum class Kind : u8 {
    Plain,
    Branch,      // a conditional branch or `jal` to the label `index`
    Call,        // `jal` to the symbol numbered `index`
    Pair,        // `auipc` into the instruction's second register, then the instruction, for that symbol
    Label,       // `index`
    TableLabel,  // also reached from a jump table
    Need,        // only sets the vector unit up
    Line,        // the line row numbered `index`
    Frame,       // the frame step numbered `index`
  };

  Kind kind = Kind::Plain;
  u8 size = 0;
  VectorNeed need;
  u32 index = 0;
  Inst inst;
};

// Adds `vsetvli` wherever an item's need may not be met. `spare` is scratch memory.
void place_vector_settings(std::vector<Item>& items, u32 label_count, std::vector<Item>& spare);

}  // namespace nx::riscv
