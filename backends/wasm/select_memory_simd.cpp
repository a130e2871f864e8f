// backends/wasm/select_memory_simd.cpp: the arms for portable SIMD on 32 bytes of memory.
#include "backends/wasm/memory_vectors.h"
#include "ir/op_info.h"

namespace nx::wasm {
namespace {

using enum Opcode;

class MemorySimdWriter : MemoryVectorWriter {
 public:
  using MemoryVectorWriter::MemoryVectorWriter;

  void run() {
    const Op register_op = op_info(op_).register_op;
    const TypeId lane = lane_type(op_info(op_).register_type);
    switch (op_) {
      case Op::SimdReduceMinI16x16: return reduce_words(I16x8MinS);
      case Op::SimdReduceMaxI16x16: return reduce_words(I16x8MaxS);
      case Op::SimdReduceSumI8x32: return sum_narrow_lanes({I16x8ExtaddPairwiseI8x16S, I32x4ExtaddPairwiseI16x8S});
      case Op::SimdReduceSumI16x16: return sum_narrow_lanes({I32x4ExtaddPairwiseI16x8S});
      case Op::SimdReduceSumI32x8:
      case Op::SimdReduceSumI64x4:
        sum_over(2, I64x2Add, [&](u32 half) {
          load(0, 16 * half);
          if (op_ == Op::SimdReduceSumI32x8) widen_and_add_halves();
        });
        return fold(kI64, I64x2Add);
      case Op::SimdDotI16x16:
        sum_over(2, I64x2Add, [&](u32 half) {
          for (const u32 operand : {0, 1}) load(operand, 16 * half);
          lowered_pair_products();
        });
        fold(kI64, I64x2Add);
        code_.add_i64(8);
        return code_.add(I64Add);
      default: return store_halves(operands_.size() - 1, [&](u32 at) { lane_by_lane(register_op, lane, at); });
    }
  }

 private:
  void lane_by_lane(Op op, TypeId lane, u32 at) {
    if (op == Op::VSplat) {
      lane == kI64 ? selector_.push(operands_[0]) : selector_.push_i32(operands_[0]);
    } else {
      load(0, at);
      selector_.body.type_of(operands_[1]) == kPtr ? load(1, at) : selector_.push_i32(operands_[1]);
    }
    const bool saturates = op == Op::VAddSatS || op == Op::VSubSatS;
    if (saturates && size_of(lane) > 2) return saturate(op == Op::VAddSatS, lane);
    code_.add(vector_opcode(op, lane));
  }

  // Without overflow, the result is below `a` just where `b` is negative (in a sum) or positive (in a difference).
  void saturate(bool adds, TypeId lane) {
    const LocalId b = keep();
    const LocalId a = keep();
    for (const LocalId operand : {a, b}) code_.get(operand);
    code_.add(vector_opcode(adds ? Op::VAdd : Op::VSub, lane));
    const LocalId wrapped = keep();

    code_.get(a);
    with_i32(vector_opcode(Op::VShrS, lane), bit_width(lane) - 1);
    push_repeated(code_, lane, low_mask(bit_width(lane) - 1));
    code_.add(V128Xor);
    for (const LocalId operand : {wrapped, wrapped, a}) code_.get(operand);
    code_.add(vector_opcode(Op::VLtS, lane));
    if (adds) code_.get(b);
    push_repeated(code_, lane, 0);
    if (!adds) code_.get(b);
    code_.add({vector_opcode(Op::VLtS, lane), V128Xor, V128Bitselect});
  }

  void reduce_words(Opcode combine) {
    sum_over(2, combine, [&](u32 half) { load(0, 16 * half); });
    fold(kI16, combine);
    code_.add({I32Extend16S, I64ExtendI32S});
  }

  void sum_narrow_lanes(std::initializer_list<Opcode> widening) {
    sum_over(2, I32x4Add, [&](u32 half) {
      load(0, 16 * half);
      code_.add(widening);
    });
    fold(kI32, I32x4Add);
    code_.add(I64ExtendI32S);
  }
};

}  // namespace

void select_memory_simd(Selector& selector, const Instr& instr) { MemorySimdWriter(selector, instr).run(); }

}  // namespace nx::wasm
