// backends/x86/select_wide.cpp: arithmetic on more than one word: division, high products and sums with carries.
#include "backends/x86/assembler.h"
#include "backends/x86/scalar_arms.h"

namespace nx::x86 {
namespace {

using namespace operands;

constexpr u32 kFactorWords = 4;

struct Product {
  VReg low;
  VReg high;
};

// `idiv` faults on MIN / -1, so a division by -1 becomes one of the negated dividend by 1.
void negate_both(Assembler& assembler, std::span<const Arg> args, i64 size) {
  assembler.emit(Opcode::Neg, {args[0].sized(static_cast<u32>(size))});
  assembler.emit(Opcode::Neg, {args[1].sized(static_cast<u32>(size))});
}

// The operands are the result, the dividend in rax, and the divisor.
template <bool IsSigned>
void divide_rax(Assembler& assembler, std::span<const Arg> args, i64 size) {
  if (IsSigned) {
    assembler.emit(size == 8 ? Opcode::Cqo : Opcode::Cdq);
  } else {
    assembler.zero(Arg::gpr(Rdx));
  }
  assembler.emit(IsSigned ? Opcode::Idiv : Opcode::Div, {args[2].sized(static_cast<u32>(size))});
}

Product full_product(Selector& s, Opcode classic, VReg a, const Operand& b) {
  const Product product{s.new_gpr(), s.new_gpr()};
  if (classic == Opcode::MulWide && s.has(Feature::Bmi2)) {
    s.emit(Opcode::Mulx, {out(product.high), out(product.low), b});
    add_implicit(s, {use_fixed(a, physical(Rdx))});
  } else {
    s.emit(classic, {b});
    add_implicit(s, {use_fixed(a, physical(Rax)), def_fixed(product.low, physical(Rax)),
                     def_fixed(product.high, physical(Rdx))});
  }
  return product;
}

VReg load_word(Selector& s, const Operand& from) {
  const VReg word = s.new_gpr();
  s.emit(Opcode::Mov, {out(word), from});
  return word;
}

void select_accumulate(Selector& s, const Instr& instr) {
  const Operand words = s.address(instr.inline_operands[0]);
  s.emit(Opcode::Add, {words, in(s.reg(instr.inline_operands[1]))});
  s.emit(Opcode::Adc, {words.plus(8), in(s.reg(instr.inline_operands[2]))});
  s.emit(Opcode::Adc, {words.plus(16), imm(0)});
}

// Each of these adds `factor` times the words at `b` to the first four words of `sum`, and sets the fifth.

void add_row_with_two_chains(Selector& s, std::span<VReg> sum, VReg factor, const Operand& b) {
  s.emit(Opcode::Test, {in(factor), in(factor)});  // clears both carries
  sum[kFactorWords] = s.integer(0);
  for (u32 word = 0; word < kFactorWords; ++word) {
    const Product product = full_product(s, Opcode::MulWide, factor, b.plus(8 * i64{word}));
    sum[word] = s.binary(Opcode::Adox, 8, sum[word], in(product.low));
    sum[word + 1] = s.binary(Opcode::Adcx, 8, product.high, in(sum[word + 1]));
  }
  sum[kFactorWords] = s.binary(Opcode::Adox, 8, sum[kFactorWords], in(s.integer(0)));
}

void add_row(Selector& s, std::span<VReg> sum, VReg factor, const Operand& b) {
  VReg carry;
  for (u32 word = 0; word < kFactorWords; ++word) {
    Product product = full_product(s, Opcode::MulWide, factor, b.plus(8 * i64{word}));
    for (const VReg addend : {sum[word], carry}) {
      if (!addend) continue;
      product.low = s.binary(Opcode::Add, 8, product.low, in_any(addend));
      product.high = s.binary(Opcode::Adc, 8, product.high, imm(0));
    }
    sum[word] = product.low;
    carry = product.high;
  }
  sum[kFactorWords] = carry;
}

// Nothing is stored before all is read, because the result may overlap the factors.
void select_wide_product(Selector& s, const Instr& instr) {
  const Operand a = s.address(instr.inline_operands[1]);
  const Operand b = s.address(instr.inline_operands[2]);
  std::array<VReg, size_t{2} * kFactorWords> sum;
  for (u32 row = 0; row < kFactorWords; ++row) {
    const bool has_two_chains = row > 0 && s.has(Feature::Adx) && s.has(Feature::Bmi2);
    const VReg factor = load_word(s, a.plus(8 * i64{row}));
    (has_two_chains ? add_row_with_two_chains : add_row)(s, std::span(sum).subspan(row), factor, b);
  }
  const Operand result = s.address(instr.inline_operands[0]);
  for (u32 word = 0; word < sum.size(); ++word) s.emit(Opcode::Mov, {result.plus(8 * i64{word}), in(sum[word])});
}

}  // namespace

void select_division(Selector& s, const Instr& instr) {
  const u32 size = size_of(instr.type);
  const bool is_signed = instr.op == Op::DivS || instr.op == Op::RemS;
  const Gpr home = instr.op == Op::DivS || instr.op == Op::DivU ? Rax : Rdx;
  VReg dividend = s.reg(instr.inline_operands[0]);
  VReg divisor = s.reg(instr.inline_operands[1]);
  if (is_signed) {
    const VReg new_dividend = s.new_gpr();
    const VReg new_divisor = s.new_gpr();
    s.emit(Opcode::Cmp, {in(divisor, size), imm(-1)});
    s.fixup(Condition::Equal, negate_both, {tied(new_dividend, 2), tied(new_divisor, 3), use(dividend), use(divisor)},
            size);
    dividend = new_dividend;
    divisor = new_divisor;
  }
  s.sequence(is_signed ? divide_rax<true> : divide_rax<false>,
             {def_fixed(s.reg(instr.result), physical(home)), use_fixed(dividend, physical(Rax)), use_any(divisor)},
             size);
  add_implicit(s, {temp_fixed(physical(Rdx))}, 1U << Rax);
}

void select_high_product(Selector& s, const Instr& instr) {
  ValueId a = instr.inline_operands[0];
  ValueId b = instr.inline_operands[1];
  // A constant is made right in the fixed register.
  if (s.body().is_constant(b)) std::swap(a, b);
  const Opcode classic = instr.op == Op::UMulHi ? Opcode::MulWide : Opcode::ImulWide;
  s.bind(instr.result, full_product(s, classic, s.reg(a), s.source(b)).high);
}

void select_wide(Selector& s, const Instr& instr) {
  switch (instr.op) {
    case Op::AdcAcc: return select_accumulate(s, instr);
    case Op::Mul256Wide: return select_wide_product(s, instr);
    default: no_arm(instr);
  }
}

}  // namespace nx::x86
