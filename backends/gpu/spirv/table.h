// backends/gpu/spirv/table.h: what the `code` of one of SPIR-V's spellings means.
#pragma once

#include "backends/gpu/dispatch.h"
#include "backends/gpu/spirv/function_writer.h"

namespace nx::gpu::spirv {

// How the operands and a spelling's number, an opcode unless it says otherwise, become instructions.
enum class Shape : u8 {
  Plain,
  Rounded,     // may not be fused or reordered
  Math,        // the number is of GLSL.std.450
  Shift,       // takes its count modulo 32
  Rotate,      // the number shifts the way that it turns
  Saturating,  // from f32 to a word
  Atomic,
  Vote,
  Sum,
  Shuffle,
  Barrier,  // the number says which memory it orders
  // These have no number.
  SignedQuotient,
  SignedRemainder,
  LeadingZeros,
  TrailingZeros,
  FromBool,
  FromUnsigned,
  FromWords,
  WordOfDouble,
  Log10,
  Ballot,
  Match,
  LaneBarrier,
};

constexpr u32 code_of(Shape shape, u32 number = 0) { return static_cast<u32>(shape) << 16 | number; }
constexpr Shape shape_of(const Spelling& spelling) { return static_cast<Shape>(spelling.code >> 16); }
constexpr u32 number_of(const Spelling& spelling) { return spelling.code & 0xFFFF; }

// Writes an instruction that has a spelling. Gives its result, or 0.
Ref write_spelling(FunctionWriter& out, const Spelling& spelling, const Instr& instr, const Words& operands);

}  // namespace nx::gpu::spirv
