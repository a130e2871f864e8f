// backends/wasm/select_dot.cpp: the arms for dot products and quantized blocks.
// The order of float operations is that of ir/eval/dot.cpp.
#include "backends/wasm/memory_vectors.h"

namespace nx::wasm {
namespace {

using enum Opcode;

class DotWriter : MemoryVectorWriter {
 public:
  using MemoryVectorWriter::MemoryVectorWriter;

  void run() {
    switch (op_) {
      case Op::F32x4Dot: return fold_floats(1, [&](u32 group) { float_products(group); });
      case Op::F32x8Dot: return fold_floats(2, [&](u32 group) { float_products(group); });
      case Op::F32x8Hsum: return fold_floats(2, [&](u32 group) { load(0, 16 * group); });
      case Op::I16x16Madd:
        return store_halves(0, [&](u32 at) {
          for (const u32 operand : {0, 1, 2}) load(operand, at);
          code_.add({I32x4DotI16x8S, I32x4Add});
        });
      case Op::I16Dot: return long_exact_dot();
      case Op::Q8BlockDot: return q8_block_dot();
      case Op::I8Dot32:
        return fold_floats(9, [&](u32 term) { term == 0 ? push_repeated(code_, kF32, 0) : code_products(term - 1); });
      case Op::I8Dot32A:
        return fold_floats(2, [&](u32 half) {
          sum_over(2, F32x4Add, [&](u32 pair) {
            sum_over(2, F32x4Add, [&](u32 second) { code_products(2 * (pair + 2 * second) + half); });
          });
        });
      case Op::Q5Unpack32: return q5_unpack();
      case Op::Q4KUnpack32S: return q4k_unpack();
      case Op::Q4KBlockDot: return q4k_block_dot();
      default: no_arm(op_);
    }
  }

 private:
  template <typename Term>
  void fold_floats(u32 count, Term term) {
    sum_over(count, F32x4Add, term);
    fold(kF32, F32x4Add);
  }

  void long_exact_dot() {
    push_repeated(code_, kI64, 0);
    const LocalId sums = keep();
    selector_.push_i32(operands_[2]);
    with_i32(I32Shl, 1);
    const LocalId at = selector_.keep(ValueType::I32);

    const Label turn = code_.open(Loop);
    code_.get(at);
    with_i32(I32Sub, 32);
    code_.set(at);
    code_.get(sums);
    for (const u32 half : kHalves) {
      for (const ValueId pointer : operands_.first(2)) {
        selector_.push(pointer);
        code_.get(at);
        code_.add(I32Add);
        code_.add(V128Load, half);
      }
      lowered_pair_products();
      code_.add(I64x2Add);
    }
    code_.set(sums);
    code_.get(at);
    code_.jump(BrIf, turn);
    code_.close();

    code_.get(sums);
    fold(kI64, I64x2Add);
    selector_.push(operands_[2]);
    code_.add_i64(1);
    code_.add({I64ShrU, I64Add});
  }

  // The sum is below 2^28.
  void q8_block_dot() {
    sum_over(4, I32x4Add, [&](u32 group) {
      load(0, 8 * group, V128Load8x8S);
      load(1, 16 * group);
      code_.add(I32x4DotI16x8S);
    });
    fold(kI32, I32x4Add);
    code_.add(I64ExtendI32S);
  }

  // These two multiply one group of four lanes.
  void float_products(u32 group) {
    for (const u32 operand : {0, 1}) load(operand, 16 * group);
    code_.add(F32x4Mul);
  }

  void code_products(u32 group) {
    load(0, group / 2 * 8, V128Load8x8S);
    code_.add({group % 2 == 0 ? I32x4ExtendLowI16x8S : I32x4ExtendHighI16x8S, F32x4ConvertI32x4S});
    load(1, 16 * group);
    code_.add(F32x4Mul);
  }

  // Of the bytes on the stack.
  void take_nibbles(bool high) {
    if (high) return with_i32(I8x16ShrU, 4);
    push_repeated(code_, kI8, 15);
    code_.add(V128And);
  }

  // A nibble minus 16 is the nibble with its four upper bits set.
  void q5_unpack() {
    store_halves(1, [&](u32 at) {
      load(0, 4);
      take_nibbles(at != 0);
      load(0, at / 8, V128Load16Splat);
      VectorBytes spread;
      for (u32 i = 0; i < spread.size(); ++i) spread[i] = static_cast<u8>(i / 8);
      code_.add_with_bytes(V128Const, spread);
      code_.add(I8x16Swizzle);
      push_repeated(code_, kI64, 0x8040201008040201);
      code_.add(V128And);
      push_repeated(code_, kI8, 0);
      code_.add(I8x16Eq);
      push_repeated(code_, kI8, 0xF0);
      code_.add({V128And, V128Or});
    });
  }

  // Eight of the sixteen nibbles of one kind, as i16 lanes, times the scale.
  void scaled_nibbles(LocalId bytes, bool high, u32 at, LocalId scale) {
    code_.get(bytes);
    take_nibbles(high);
    code_.add(at == 0 ? I16x8ExtendLowI8x16U : I16x8ExtendHighI8x16U);
    code_.get(scale);
    code_.add(I16x8Mul);
  }

  void q4k_unpack() {
    for (const u32 at : kHalves) load(0, at);
    const LocalId second = keep();
    const std::array bytes{keep(), second};
    for (u32 kind = 0; kind < 2; ++kind) {
      selector_.push_i32(operands_[2]);
      if (kind == 1) with_i32(I32ShrU, 16);
      code_.add(I16x8Splat);
      const LocalId scale = keep();
      for (u32 part = 0; part < 4; ++part) {
        selector_.push(operands_[1]);
        scaled_nibbles(bytes[part / 2], kind == 1, kHalves[part % 2], scale);
        code_.add(V128Store, 64 * kind + 16 * part);
      }
    }
  }

  // A group's six-bit scale or minimum.
  void q4k_factor(u32 group, bool is_minimum) {
    const u32 at = (is_minimum ? 8 : 4) + group % 4;
    load(0, at, I32Load8U);
    if (group < 4) return with_i32(I32And, 63);
    with_i32(I32ShrU, 6);
    with_i32(I32Shl, 4);
    load(0, 8 + group, I32Load8U);
    is_minimum ? with_i32(I32ShrU, 4) : with_i32(I32And, 15);
    code_.add(I32Or);
  }

  void q4k_block_dot() {
    selector_.push(operands_[3]);
    sum_over(8, I64Add, [&](u32 group) {
      q4k_factor(group, true);
      code_.add(I64ExtendI32U);
      load(2, 8 * group, I64Load);
      code_.add(I64Mul);
    });
    const LocalId scale = selector_.temporary(ValueType::V128);
    const LocalId bytes = selector_.temporary(ValueType::V128);
    store_halves(3, [&](u32 at) {
      sum_over(16, I32x4Add, [&](u32 row) {
        const u32 group = row / 2;
        if (row % 2 == 0) {
          q4k_factor(group, false);
          code_.add(I16x8Splat);
          code_.set(scale);
        }
        load(0, 16 + group / 2 * 32 + row % 2 * 16);
        code_.set(bytes);
        scaled_nibbles(bytes, group % 2 == 1, at, scale);
        load(1, 32 * row + at);
        code_.add(I32x4DotI16x8S);
      });
    });
    code_.add(I64Store, 32);
  }
};

}  // namespace

void select_dot(Selector& selector, const Instr& instr) { DotWriter(selector, instr).run(); }

}  // namespace nx::wasm
