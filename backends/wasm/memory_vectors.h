// backends/wasm/memory_vectors.h: what the arms share whose vectors are in memory. An operand of 32 bytes is two
// vectors. Every arm reads all its inputs before it writes, since they may be the same memory.
#pragma once

#include "backends/wasm/selector.h"

namespace nx::wasm {

// The offsets of the two vectors of an operand.
inline constexpr u32 kHalves[] = {0, 16};

class MemoryVectorWriter {
 public:
  MemoryVectorWriter(Selector& selector, const Instr& instr)
      : selector_(selector), code_(selector.code), op_(instr.op), operands_(selector.body.operands(instr)) {
    for (const ValueId operand : operands_) selector.hold(operand);
  }

 protected:
  void load(size_t operand, u32 offset, Opcode opcode = Opcode::V128Load) {
    selector_.load(opcode, operands_[operand], offset);
  }
  LocalId keep() { return selector_.keep(ValueType::V128); }
  void with_i32(Opcode opcode, i64 constant) {
    code_.add_i32(constant);
    code_.add(opcode);
  }

  template <typename Term>
  void sum_over(u32 count, Opcode add, Term term) {
    for (u32 number = 0; number < count; ++number) {
      term(number);
      if (number > 0) code_.add(add);
    }
  }

  // Both halves wait on the stack until the second is computed.
  template <typename Half>
  void store_halves(size_t operand, Half half) {
    for (const u32 at : kHalves) {
      selector_.push(operands_[operand]);
      half(at);
    }
    code_.add(Opcode::V128Store, 16);
    code_.add(Opcode::V128Store, 0);
  }

  // Combines the upper half of the lanes with the lower half until one lane is left.
  void fold(TypeId lane, Opcode combine) {
    const LocalId vector = selector_.temporary(ValueType::V128);
    for (u32 distance = 8; distance >= size_of(lane); distance /= 2) {
      code_.tee(vector);
      code_.get(vector);
      code_.get(vector);
      VectorBytes rotated;
      for (u32 i = 0; i < rotated.size(); ++i) rotated[i] = static_cast<u8>((i + distance) % rotated.size());
      add_shuffle(code_, 1, rotated);
      code_.add(combine);
    }
    code_.add(vector_opcode(Op::VExtract, lane), 0);
  }

  void widen_and_add_halves() {
    const LocalId vector = keep();
    code_.get(vector);
    code_.add(Opcode::I64x2ExtendLowI32x4S);
    code_.get(vector);
    code_.add({Opcode::I64x2ExtendHighI32x4S, Opcode::I64x2Add});
  }

  // Two i64 lanes whose sum is 4 less than the dot product of the two vectors on the stack. A pair's sum can be 2^31,
  // which wraps, but never -2^31: so one less always fits.
  void lowered_pair_products() {
    code_.add(Opcode::I32x4DotI16x8S);
    push_repeated(code_, kI32, ~u64{0});
    code_.add(Opcode::I32x4Add);
    widen_and_add_halves();
  }

  Selector& selector_;
  Code& code_;
  Op op_;
  std::span<const ValueId> operands_;
};

}  // namespace nx::wasm
