// ir/eval/eval.h: the reference semantics of every opcode that is a function of its operands and of the memory that
// they point at. The interpreter, the folder and the front end's constants all use these, so they cannot disagree.
#pragma once

#include <array>
#include <span>

#include "ir/op.h"
#include "ir/types.h"

namespace nx {

// For a row without pointer accesses whose operands and result are all scalars, as canonical bits.
// `operand_type` is the row's T where it has one. A divisor is not zero.
u64 evaluate_scalar(Op op, TypeId result_type, TypeId operand_type, u64 a, u64 b = 0, u64 c = 0);

// Any value. A scalar's canonical bits are in `words[0]`; a vector's lanes are in memory order.
struct Datum {
  TypeId type;
  std::array<u64, kLargestVectorBytes / 8> words{};
};

inline Datum scalar_datum(TypeId type, u64 bits) { return {type, {canonical_bits(type, bits)}}; }
// These two deal in canonical bits. A scalar has its value in every lane.
u64 lane_of(const Datum& datum, u32 lane);
void set_lane(Datum& datum, u32 lane, u64 bits);
Datum load_datum(TypeId type, const u8* bytes);
void store_datum(u8* bytes, const Datum& datum);

// For any row without pointer accesses, outside the Memory, Control, Atomic and System families.
Datum evaluate(Op op, TypeId result_type, std::span<const Datum> operands, i64 imm = 0);

// Whether a row that is undefined for some operands is defined for these.
bool is_defined(Op op, std::span<const Datum> operands);

// How many bytes the operand at `position` gives access to. A count that overflows gives the largest number.
u64 accessed_bytes(Op op, u32 position, TypeId result_type, std::span<const Datum> operands);

// For a row with pointer accesses, outside the System family. `memory` has, for each such operand, the place of its
// `accessed_bytes`. Inputs are read before outputs are written, so the places may overlap.
Datum evaluate_in_memory(Op op, TypeId result_type, std::span<const Datum> operands, std::span<u8* const> memory);

}  // namespace nx
