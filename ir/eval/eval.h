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

// For any row without pointer accesses, outside the Memory, Control, Atomic and System families.
Datum evaluate(Op op, TypeId result_type, std::span<const Datum> operands, i64 imm = 0);

}  // namespace nx
