// backends/x86/vector_code.h: what the vector arms share: a writer of instructions of one width, and the sequences
// that serve both vector values and the intrinsics on memory.
#pragma once

#include <array>
#include <bit>

#include "backends/x86/selector.h"

namespace nx::x86 {

// Writes instructions on 16 or on 32 bytes: `code(Opcode::Paddd, {a, b})`.
struct VectorCode {
  Selector& s;
  u32 width;

  VReg operator()(Opcode opcode, std::initializer_list<Operand> inputs) const {
    return s.vector(opcode, width, inputs);
  }
  VectorCode narrow() const { return {s, 16}; }
  VReg repeated(TypeId lane, u64 bits) const { return s.constant(vector_type(lane, width), bits); }
  VReg zero() const { return repeated(kI8, 0); }
  // The constant whose byte `i` is `byte_at(i)`.
  template <typename Maker>
  VReg bytes(const Maker& byte_at) const {
    std::array<u8, 32> all{};
    for (u32 i = 0; i < width; ++i) all[i] = static_cast<u8>(byte_at(i));
    return s.constant(vector_type(kI8, width), std::span(all).first(width));
  }
};

// For lanes of 1, 2, 4 and 8 bytes. The float tables use only the last two.
using LaneOpcodes = std::array<Opcode, 4>;
inline constexpr Opcode kNoOpcode = Opcode::Copy;
inline Opcode for_lane_bytes(const LaneOpcodes& opcodes, u32 bytes) { return opcodes[std::countr_zero(bytes)]; }
inline Opcode for_lane(const LaneOpcodes& opcodes, TypeId type) {
  return for_lane_bytes(opcodes, size_of(lane_type(type)));
}

inline constexpr LaneOpcodes kUnpackLow{Opcode::Punpcklbw, Opcode::Punpcklwd, Opcode::Punpckldq, Opcode::Punpcklqdq};
inline constexpr LaneOpcodes kBroadcasts{Opcode::Pbroadcastb, Opcode::Pbroadcastw, Opcode::Pbroadcastd,
                                         Opcode::Pbroadcastq};
inline constexpr u8 kZeroByte = 0x80;  // as an index of `pshufb`

// The predicates of `cmpps`.
enum FloatPredicate : u8 { kFloatEqual = 0, kFloatLess = 1, kFloatAtMost = 2, kFloatUnequal = 4, kFloatOrdered = 7 };

// The immediate of `pshufd`, `shufps` and `vpermq`.
inline Operand picks(u32 first, u32 second, u32 third, u32 fourth) {
  return imm(first | second << 2 | third << 4 | fourth << 6);
}

// vector_arithmetic.cpp
// The one instruction that applies a lane-by-lane opcode to its operands in order, or kNoOpcode.
Opcode lane_opcode(Op op, TypeId type);
// Any integer opcode of two vectors that the target selects, and saturating sums at every width.
VReg combine_lanes(VectorCode code, Op op, TypeId lane, const Operand& a, const Operand& b);
// A flag says that the upper half of each of that operand's lanes is zero.
VReg multiply_words(VectorCode code, VReg a, bool a_is_short, VReg b, bool b_is_short);
VReg shift_lanes(VectorCode code, Op op, TypeId lane, const Operand& x, ValueId count);
VReg blend_bits(VectorCode code, VReg mask, const Operand& if_set, const Operand& if_clear);

// vector_lanes.cpp
bool is_zero_vector(const Body& body, ValueId value);
VReg splat(VectorCode code, TypeId lane, ValueId scalar);
VReg upper_half(Selector& s, VReg x);
VReg join_halves(Selector& s, VReg lower, const Operand& upper);
// Leaves the fold of all lanes in the first. `op` is a lane-by-lane opcode.
VReg fold_lanes(VectorCode code, Op op, TypeId lane, VReg x);
// An integer lane of 16 bytes, in a general register.
VReg extract_integer(Selector& s, TypeId lane, VReg x, u32 number);
// Makes a scalar value of the first lane of `x`.
void define_float(Selector& s, ValueId result, VReg x);
// An operand that has at least the first `count` bytes of a vector value.
Operand first_bytes(Selector& s, ValueId vector, u32 count);
void select_extract(Selector& s, const Instr& instr);
VReg select_insert(Selector& s, const Instr& instr);
VReg select_mask_bits(Selector& s, ValueId vector);

// vector_convert.cpp
VReg select_vector_conversion(Selector& s, const Instr& instr);

// vector_shuffle.cpp
VReg select_shuffle(Selector& s, const Instr& instr);

// select_dot.cpp
// The sum of 32 bytes of signed lanes, in a general register.
VReg sum_of_lanes(Selector& s, TypeId lane, const Operand& x);
// The exact dot product of two times 16 `i16`, likewise.
VReg exact_dot(Selector& s, const Operand& a, const Operand& b);

}  // namespace nx::x86
