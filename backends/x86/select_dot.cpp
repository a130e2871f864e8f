// backends/x86/select_dot.cpp: the arms for dot products and quantized blocks. They need AVX2.
// The order of float operations is that of ir/eval/dot.cpp.
#include "backends/x86/assembler.h"
#include "backends/x86/vector_code.h"

namespace nx::x86 {
namespace {

// `pmaddwd` gives -2^31 + 2^16 to 2^31, so the last wraps. With this added, each is right as an unsigned number.
constexpr u32 kPairBias = 0x7FFFFFFF;
constexpr i64 kQ8BlockBytes = 34;
constexpr i64 kPrefetchDistance = 2048;

VReg sum_of_words(VectorCode code, VReg x) {
  return extract_integer(code.s, kI64, fold_lanes(code, Op::VAdd, kI64, x), 0);
}

// The sum must fit 32 bits.
VReg sum_of_small_lanes(VectorCode code, VReg x) {
  const VReg sum = extract_integer(code.s, kI32, fold_lanes(code, Op::VAdd, kI32, x), 0);
  const VReg result = code.s.new_gpr();
  code.s.emit(Opcode::Movsxd, {out(result), in(sum, 4)});
  return result;
}

// Finishes an exact dot product from the sums of the biased pairs, which are `whole` as words and `upper` alone.
VReg unbiased_total(VectorCode code, VReg whole, VReg upper) {
  using enum Opcode;
  return sum_of_words(code, code(Paddq, {code(Psubq, {whole, code(PsllqBy, {upper, imm(32)})}), upper}));
}

// Takes: two sums, a temporary, an index; the two pointers, the count, the bias.
void expand_i16_dot(Assembler& as, std::span<const Arg> args, i64 /*immediate*/) {
  using enum Opcode;
  const auto [whole, upper, pairs, index] = std::array{args[0], args[1], args[2], args[3]};
  const auto lanes_at = [at = index.reg](const Arg& pointer) { return Arg::memory(pointer.reg, 0, 32).indexed(at, 2); };
  for (const Arg& reg : {whole, upper, index}) as.zero(reg);
  const Label loop = as.new_label();
  as.align(16, 10);
  as.bind(loop);
  as.emit(Movups, {pairs, lanes_at(args[4])});
  as.emit(Pmaddwd, {pairs, pairs, lanes_at(args[5])});
  as.emit(Paddd, {pairs, pairs, args[7]});
  as.emit(Paddq, {whole, whole, pairs});
  as.emit(PsrlqBy, {pairs, pairs, Arg::immediate(32)});
  as.emit(Paddq, {upper, upper, pairs});
  as.emit(Add, {index, Arg::immediate(16)});
  as.emit(Cmp, {index, args[6]});
  as.jump(loop, Condition::Less);
}

VReg select_i16_dot(VectorCode code, VReg a, VReg b, VReg count) {
  using enum Opcode;
  using namespace operands;
  Selector& s = code.s;
  const VReg whole = s.new_vector(32);
  const VReg upper = s.new_vector(32);
  const VReg bias = code.repeated(kI32, kPairBias);
  s.sequence(expand_i16_dot,
             {early_def(whole), early_def(upper), temp(whole), temp(count), use(a), use(b), use(count), use(bias)});
  const VReg total = unbiased_total(code, whole, upper);
  const VReg biases = s.binary(Imul, 8, s.binary(Shr, 8, count, imm(1)), in_any(s.integer(kPairBias)));
  return s.binary(Sub, 8, total, in_any(biases));
}

// Takes: the sums, two vector temporaries, three general ones; the row, `x`, the count of blocks.
void expand_q8_row(Assembler& as, std::span<const Arg> args, i64 /*immediate*/) {
  using enum Opcode;
  const auto [sums, block_sums, term, row, x, left] = std::array{args[0], args[1], args[2], args[3], args[4], args[5]};
  const Label loop = as.new_label();
  const Label done = as.new_label();
  as.zero(sums);
  for (u32 i = 3; i < 6; ++i) as.move(args[i], args[i + 3]);
  as.emit(Test, {left, left});
  as.jump(done, Condition::LessOrEqual);
  as.align(32, 31);
  as.bind(loop);
  as.emit(Prefetch, {Arg::memory(row.reg, kPrefetchDistance, 1)});
  for (i64 group = 0; group < 4; ++group) {
    as.emit(Pmovsxbd, {term, Arg::memory(row.reg, 2 + 8 * group, 8)});
    as.emit(Cvtdq2ps, {term, term});
    as.emit(group == 0 ? Mulps : Fmadd231ps, {block_sums, term, Arg::memory(x.reg, 32 * group, 32)});
  }
  as.emit(Pbroadcastw, {term.sized(16), Arg::memory(row.reg, 0, 2)});
  as.emit(Cvtph2ps, {term, term.sized(16)});
  as.emit(Fmadd231ps, {sums, term, block_sums});
  as.emit(Add, {row, Arg::immediate(kQ8BlockBytes)});
  as.emit(Sub, {x, Arg::immediate(-128)});
  as.emit(Sub, {left, Arg::immediate(1)});
  as.jump(loop, Condition::NotEqual);
  as.bind(done);
}

VReg select_q8_row(Selector& s, VReg row, VReg x, VReg blocks) {
  using namespace operands;
  const VReg sums = s.new_vector(32);
  s.sequence(expand_q8_row, {early_def(sums), temp(sums), temp(sums), temp(row), temp(row), temp(row), use_any(row),
                             use_any(x), use_any(blocks)});
  return sums;
}

// A group is as many as a vector holds floats.
VReg codes_as_floats(VectorCode code, const Operand& codes, i64 group) {
  return code(Opcode::Cvtdq2ps, {code(Opcode::Pmovsxbd, {codes.plus(group * code.width / 4)})});
}

VReg code_products(VectorCode code, const Operand& codes, const Operand& x, i64 group) {
  return code(Opcode::Mulps, {codes_as_floats(code, codes, group), x.plus(group * code.width)});
}

// The products are made eight at a time, and added four at a time.
VReg codes_dot_in_order(VectorCode code, const Operand& codes, const Operand& x) {
  const VectorCode half = code.narrow();
  VReg sums = half.zero();
  for (i64 group = 0; group < 4; ++group) {
    const VReg products = code_products(code, codes, x, group);
    sums = half(Opcode::Addps, {half(Opcode::Addps, {sums, products}), upper_half(code.s, products)});
  }
  return sums;
}

VReg codes_dot_as_tree(VectorCode code, const Operand& codes, const Operand& x) {
  using enum Opcode;
  const auto product = [&](i64 group) { return code_products(code, codes, x, group); };
  return code(Addps, {code(Addps, {product(0), product(2)}), code(Addps, {product(1), product(3)})});
}

VReg scaled_codes_sums(VectorCode code, const Operand& codes, const Operand& x, ValueId scale, const Operand& sums) {
  VReg total = code_products(code, codes, x, 0);
  for (i64 group = 1; group < 4; ++group) {
    total = code(Opcode::Fmadd231ps, {total, codes_as_floats(code, codes, group), x.plus(32 * group)});
  }
  return code(Opcode::Fmadd213ps, {total, splat(code, kI32, scale), sums});
}

VReg q8_block_sums(VectorCode code, const Operand& codes, const Operand& x) {
  using enum Opcode;
  const auto half = [&](i64 which) {
    return code(Pmaddwd, {code(Pmovsxbw, {codes.plus(16 * which)}), x.plus(32 * which)});
  };
  return code(Paddd, {half(0), half(1)});
}

// Subtracting 16 where a bit is clear is setting the upper nibble there.
VReg q5_codes(VectorCode code, const Operand& block) {
  using enum Opcode;
  const VReg upper_by_four = code.bytes([](u32 i) { return i >= 16 && i % 4 == 0 ? 4 : 0; });
  const VReg shifted = code(Psrlvd, {code(Broadcasti128, {block.plus(4)}), upper_by_four});
  const VReg nibbles = code(Pand, {shifted, code.repeated(kI8, 0x0F)});
  const VReg spread = code(Pshufb, {code(Pbroadcastd, {block}), code.bytes([](u32 i) { return i / 8; })});
  const VReg clear = code(Pcmpeqb, {code(Pand, {spread, code.repeated(kI64, 0x8040201008040201)}), code.zero()});
  return code(Por, {nibbles, code(Pand, {clear, code.repeated(kI8, 0xF0)})});
}

// The low and the high nibbles of 16 bytes, each times its scale.
std::array<VReg, 2> scaled_nibbles(VectorCode code, const Operand& bytes, const std::array<VReg, 2>& scales) {
  using enum Opcode;
  const VReg both = code(Pmovzxbw, {bytes});
  return {code(Pmullw, {code(Pand, {both, code.repeated(kI16, 0x0F)}), scales[0]}),
          code(Pmullw, {code(PsrlwBy, {both, imm(4)}), scales[1]})};
}

void select_q4k_unpack(VectorCode code, const Operand& bytes, const Operand& to, ValueId packed_scales) {
  const VReg pairs = splat(code, kI32, packed_scales);
  const std::array<VReg, 2> scales{code(Opcode::Pshufb, {pairs, code.repeated(kI16, 0x0100)}),
                                   code(Opcode::Pshufb, {pairs, code.repeated(kI16, 0x0302)})};
  const std::array halves{scaled_nibbles(code, bytes, scales), scaled_nibbles(code, bytes.plus(16), scales)};
  for (i64 i = 0; i < 4; ++i) code.s.store_vector(to.plus(32 * i), halves[i % 2][i / 2]);
}

// In each half: the eight scales, then the eight minimums. The last four of each have their low bits in the third
// word of the twelve bytes, and their top two bits above the first four.
VReg q4k_scales_and_minimums(VectorCode code, const Operand& packed) {
  using enum Opcode;
  const VReg bytes = code(Broadcasti128, {packed});
  const VReg moved =
      code(Psrlvd, {code(Pshufd, {bytes, picks(0, 2, 1, 2)}), code.bytes([](u32 i) { return i % 16 == 12 ? 4 : 0; })});
  const VReg low_bits = code(Pand, {moved, code.repeated(kI64, 0x0F0F0F0F3F3F3F3F)});
  const VReg tops = code(PsrldBy, {code(Pshufd, {bytes, picks(0, 0, 1, 1)}), imm(2)});
  return code(Por, {low_bits, code(Pand, {tops, code.repeated(kI64, 0x3030303000000000)})});
}

VReg q4k_offsets(VectorCode code, VReg factors, const Operand& group_sums) {
  const auto four_from = [&](i64 first) {
    const VReg minimums =
        code(Opcode::Pshufb, {factors, code.bytes([&](u32 i) { return i % 8 == 0 ? 8 + first + i / 8 : kZeroByte; })});
    return multiply_words(code, minimums, true, code.s.load_vector(group_sums.plus(8 * first)), false);
  };
  return fold_lanes(code, Op::VAdd, kI64, code(Opcode::Paddq, {four_from(0), four_from(4)}));
}

void select_q4k_dot(VectorCode code, const Operand& block, const Operand& column, const Operand& group_sums,
                    const Operand& to) {
  using enum Opcode;
  const VReg factors = q4k_scales_and_minimums(code, block.plus(4));
  const auto scale = [&](u64 group) {
    return code(Pshufb, {factors, code.repeated(kI16, u64{kZeroByte} << 8 | group)});
  };
  VReg sums;
  for (i64 chunk = 0; chunk < 4; ++chunk) {
    const std::array<VReg, 2> scales{scale(2 * chunk), scale(2 * chunk + 1)};
    for (i64 half = 0; half < 2; ++half) {
      const auto [low, high] = scaled_nibbles(code, block.plus(16 + 32 * chunk + 16 * half), scales);
      const Operand x = column.plus(128 * chunk + 32 * half);
      const VReg products = code(Paddd, {code(Pmaddwd, {low, x}), code(Pmaddwd, {high, x.plus(64)})});
      sums = sums ? code(Paddd, {sums, products}) : products;
    }
  }
  const VReg offsets = q4k_offsets(code, factors, group_sums);
  code.s.store_vector(to, sums);
  code.s.store_vector(to.plus(32).sized(8), offsets);
}

// The lanes that are left to fold.
VReg select_float_sums(VectorCode code, const Instr& instr) {
  Selector& s = code.s;
  const std::span<const ValueId> operands = s.body().operands(instr);
  if (instr.op == Op::Q8RowDot) {
    const std::array regs{s.reg(operands[0]), s.reg(operands[1]), s.reg(operands[2])};
    return select_q8_row(s, regs[0], regs[1], regs[2]);
  }
  const Operand a = s.address(operands[0], 0, code.width);
  if (instr.op == Op::F32x8Hsum) return s.load_vector(a);
  const Operand b = s.address(operands[1], 0, code.width);
  switch (instr.op) {
    case Op::F32x4Dot:
    case Op::F32x8Dot: return code(Opcode::Mulps, {a, b});
    case Op::I8Dot32: return codes_dot_in_order({s, 32}, a, b);
    case Op::I8Dot32A: return codes_dot_as_tree(code, a, b);
    default: no_arm(instr);
  }
}

}  // namespace

VReg sum_of_lanes(Selector& s, TypeId lane, const Operand& x) {
  using enum Opcode;
  const VectorCode code{s, 32};
  if (lane == kI16) return sum_of_small_lanes(code, code(Pmaddwd, {x, code.repeated(kI16, 1)}));
  if (lane == kI32) return sum_of_words(code, code(Paddq, {code(Pmovsxdq, {x}), code(Pmovsxdq, {x.plus(16)})}));
  if (lane == kI64) return sum_of_words(code, s.load_vector(x));
  // `psadbw` adds unsigned bytes, so each is raised by 128 first.
  const VReg raised = code(Psadbw, {code(Pxor, {x, code.repeated(kI8, 0x80)}), code.zero()});
  return s.binary(Sub, 8, sum_of_words(code, raised), imm(i64{32} * 128));
}

VReg exact_dot(Selector& s, const Operand& a, const Operand& b) {
  using enum Opcode;
  const VectorCode code{s, 32};
  const VReg pairs = code(Paddd, {code(Pmaddwd, {a, b}), code.repeated(kI32, kPairBias)});
  const VReg total = unbiased_total(code, pairs, code(PsrlqBy, {pairs, imm(32)}));
  return s.binary(Sub, 8, total, in_any(s.integer(i64{8} * kPairBias)));
}

void select_dot(Selector& s, const Instr& instr) {
  using enum Opcode;
  const VectorCode code{s, 32};
  if (instr.type == kF32) {
    const VectorCode sums{s, instr.op == Op::F32x4Dot || instr.op == Op::I8Dot32 ? 16U : 32U};
    return define_float(s, instr.result, fold_lanes(sums, Op::VFAdd, kF32, select_float_sums(sums, instr)));
  }
  const std::span<const ValueId> operands = s.body().operands(instr);
  if (instr.op == Op::I16Dot) {
    const std::array regs{s.reg(operands[0]), s.reg(operands[1]), s.reg(operands[2])};
    return s.bind(instr.result, select_i16_dot(code, regs[0], regs[1], regs[2]));
  }
  const auto at = [&](u32 position) { return s.address(operands[position], 0, 32); };
  const Operand a = at(0);
  const Operand b = at(1);
  switch (instr.op) {
    case Op::Q8BlockDot: return s.bind(instr.result, sum_of_small_lanes(code, q8_block_sums(code, a, b)));
    case Op::F32x8Fma: return s.store_vector(a, code(Fmadd231ps, {a, b, at(2)}));
    case Op::I16x16Madd: return s.store_vector(a, code(Paddd, {code(Pmaddwd, {b, at(2)}), a}));
    case Op::Q5Unpack32: return s.store_vector(b, q5_codes(code, a));
    case Op::Q4KUnpack32S: return select_q4k_unpack(code, a, b, operands[2]);
    case Op::I8Fma32: {
      const Operand sums = at(3);
      return s.store_vector(sums, scaled_codes_sums(code, a, b, operands[2], sums));
    }
    case Op::Q4KBlockDot: {
      const Operand group_sums = at(2);
      return select_q4k_dot(code, a, b, group_sums, at(3));
    }
    default: no_arm(instr);
  }
}

}  // namespace nx::x86
