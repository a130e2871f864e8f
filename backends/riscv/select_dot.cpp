// backends/riscv/select_dot.cpp: dot products and quantized blocks. The order of float operations is the IR's.
#include <bit>

#include "backends/riscv/dot_loops.h"
#include "backends/riscv/vector_code.h"

namespace nx::riscv {
namespace {

using enum Opcode;

constexpr Shape kFourFloats{4, 4};
constexpr Shape kEightWords{8, 4};
constexpr Shape kSixteenBytes{16, 1};
constexpr Shape kSixteenHalves{16, 2};
constexpr Shape kBlockBytes{32, 1};
constexpr Shape kBlockHalves{32, 2};
constexpr Shape kBlockWords{32, 4};

// The operands of one instruction.
class DotSelector {
 public:
  DotSelector(Selector& s, const Instr& instr) : s_(s), v_(s), instr_(instr) {}

  VReg select() {
    switch (instr_.op) {
      case Op::F32x4Dot: return float_dot(kFourFloats);
      case Op::F32x8Dot: return float_dot(kEightWords);
      case Op::F32x8Hsum: return sum_of(load(kEightWords, 0));
      case Op::I8Dot32: return codes_dot_in_order();
      case Op::I8Dot32A: return codes_dot_as_tree();
      case Op::Q8BlockDot: return exact_codes_dot();
      case Op::I16Dot: return select_exact_dot_loop(s_, instr_);
      case Op::Q8RowDot: return sum_of(select_row_loop(s_, instr_));
      case Op::F32x8Fma: fuse(); break;
      case Op::I16x16Madd: add_pairs(); break;
      case Op::I8Fma32: add_scaled_block(); break;
      case Op::Q5Unpack32: unpack_q5(); break;
      case Op::Q4KUnpack32S: unpack_q4k(); break;
      case Op::Q4KBlockDot: q4k_block_dot(); break;
      default: no_arm(instr_);
    }
    return {};
  }

 private:
  Address at(u32 operand, i64 offset = 0) { return s_.address(instr_.inline_operands[operand], offset); }
  VReg load(Shape shape, u32 operand, i64 offset = 0) { return v_.load(shape, at(operand, offset)); }
  VReg sum_of(VReg eight) { return v_.fold(Op::VFAdd, kEightWords, eight, kEightWords.lanes); }

  VReg float_dot(Shape shape) {
    return v_.fold(Op::VFAdd, shape, v_.op(VfmulVv, shape, {load(shape, 0), load(shape, 1)}), shape.lanes);
  }

  void fuse() {
    const VReg sums = load(kEightWords, 0);
    v_.store(kEightWords, v_.update(VfmaccVv, kEightWords, sums, {load(kEightWords, 1), load(kEightWords, 2)}), at(0));
  }

  void add_pairs() {
    const VReg a = load(kSixteenHalves, 1);
    const VReg pairs = v_.dot_pairs(kEightWords, a, load(kSixteenHalves, 2));
    v_.store(kEightWords, v_.op(VaddVv, kEightWords, {pairs, load(kEightWords, 0)}), at(0));
  }

  VReg codes(i64 group) {
    const VReg bytes = load(kEightWords.with_lane_bytes(1), 0, 8 * group);
    return v_.op(VfcvtFX, kEightWords, {v_.apart(Vsext4, kEightWords, kEightWords.bytes(), {bytes})});
  }
  VReg inputs(i64 group) { return load(kEightWords, 1, 32 * group); }
  VReg products(i64 group) { return v_.op(VfmulVv, kEightWords, {codes(group), inputs(group)}); }
  VReg add(VReg a, VReg b) { return v_.op(VfaddVv, kEightWords, {a, b}); }

  // Only the first four lanes of the sums count.
  VReg codes_dot_in_order() {
    VReg sums = v_.zero(kEightWords.bytes());
    for (i64 group = 0; group < 4; ++group) {
      const VReg eight = products(group);
      sums = add(sums, eight);
      sums = add(sums, v_.slide_down(kEightWords, eight, kFourFloats.lanes));
    }
    return v_.fold(Op::VFAdd, kEightWords, sums, kFourFloats.lanes);
  }

  VReg codes_dot_as_tree() {
    const std::array<VReg, 4> p{products(0), products(1), products(2), products(3)};
    const VReg even = add(p[0], p[2]);
    return sum_of(add(even, add(p[1], p[3])));
  }

  void add_scaled_block() {
    VReg total = products(0);
    for (i64 group = 1; group < 4; ++group)
      total = v_.update(VfmaccVv, kEightWords, total, {codes(group), inputs(group)});
    const VReg scale = s_.op(FmvWX, {s_.arg(instr_.inline_operands[2])});
    v_.store(kEightWords, v_.update(VfmaccVf, kEightWords, load(kEightWords, 3), {scale, total}), at(3));
  }

  // The sum is below 2^28.
  VReg exact_codes_dot() {
    const VReg wide = v_.apart(Vsext2, kBlockHalves, kBlockHalves.bytes(), {load(kBlockBytes, 0)});
    const VReg all = v_.apart(VwmulVv, kBlockHalves, kBlockWords.bytes(), {wide, load(kBlockHalves, 1)});
    return v_.reduce(Vredsum, kBlockWords, all);
  }

  VReg nibbles(Shape shape, VReg bytes, bool high) {
    return high ? v_.op(VsrlVi, shape, {bytes}, 4) : v_.op(VandVi, shape, {bytes}, 15);
  }

  void unpack_q5() {
    const VReg bytes = load(kSixteenBytes, 0, 4);
    const VReg low = nibbles(kSixteenBytes, bytes, false);
    const VReg all = v_.join(kSixteenBytes, low, nibbles(kSixteenBytes, bytes, true));
    v_.set_mask(Vlm, kBlockBytes, {s_.materialize(at(0))});
    v_.store(kBlockBytes, v_.op(VmergeVv, kBlockBytes, {v_.op(VaddVi, kBlockBytes, {all}, -16), all}), at(1));
  }

  void unpack_q4k() {
    const Arg scales = s_.arg(instr_.inline_operands[2]);
    const VReg bytes = v_.apart(Vzext2, kBlockHalves, kBlockHalves.bytes(), {load(kBlockBytes, 0)});
    for (const bool high : {false, true}) {
      const Arg scale = high ? s_.op(Srli, {scales}, 16) : scales;
      v_.store(kBlockHalves, v_.op(VmulVx, kBlockHalves, {nibbles(kBlockHalves, bytes, high), scale}),
               at(1, high ? 64 : 0));
    }
  }

  // Eight scales or minimums, a byte each. The last four have their top bits in `word` and the rest in `low_nibbles`.
  VReg six_bit_fields(VReg word, VReg low_nibbles) {
    const auto masked = [&](VReg x, i64 byte) { return s_.op(And, {x, s_.integer(byte * 0x01010101)}); };
    const VReg last = s_.op(Or, {masked(low_nibbles, 0x0F), masked(s_.op(Srli, {word}, 2), 0x30)});
    return s_.op(Or, {masked(word, 0x3F), s_.op(Slli, {last}, 32)});
  }

  // The sums wrap, so their order is free: 32 lanes gather them, and are added up at the end.
  VReg q4k_sums(VReg scales) {
    VReg sums;
    VReg bytes;
    for (i64 group = 0; group < 8; ++group) {
      if (group % 2 == 0) bytes = load(kBlockBytes, 0, 16 + 16 * group);
      if (group > 0) scales = s_.op(Srli, {scales}, 8);
      const VReg weights =
          v_.apart(VwmuluVx, kBlockBytes, kBlockHalves.bytes(), {nibbles(kBlockBytes, bytes, group % 2 != 0), scales});
      const VReg column = load(kBlockHalves, 1, 64 * group);
      sums = sums ? v_.update(VwmaccVv, kBlockHalves, sums, {weights, column})
                  : v_.apart(VwmulVv, kBlockHalves, kBlockWords.bytes(), {weights, column});
    }
    sums = v_.op(VaddVv, kBlockWords, {sums, v_.slide_down(kBlockWords, sums, 16)});
    return v_.combine_pairs(VaddVv, kEightWords, sums);
  }

  void q4k_block_dot() {
    constexpr Shape kEightLongs{8, 8};
    const VReg shared = s_.load(Lw, at(0, 12));
    const VReg sums = q4k_sums(six_bit_fields(s_.load(Lw, at(0, 4)), shared));
    const VReg second = s_.load(Lw, at(0, 8));
    const VReg packed = v_.apart(VmvSx, kEightLongs, 8, {six_bit_fields(second, s_.op(Srli, {shared}, 4))});
    const VReg minimums = v_.apart(Vzext8, kEightLongs, kEightLongs.bytes(), {packed});
    const VReg offset = v_.reduce(Vredsum, kEightLongs, v_.op(VmulVv, kEightLongs, {minimums, load(kEightLongs, 2)}));
    v_.store(kEightWords, sums, at(3));
    s_.store(Sd, offset, at(3, 32));
  }

  Selector& s_;
  VectorCode v_;
  const Instr& instr_;
};

}  // namespace

VReg select_dot(Selector& s, const Instr& instr) { return DotSelector(s, instr).select(); }

}  // namespace nx::riscv
