// backends/x86/select_integer.cpp: sums, products and bitwise operations.
#include "backends/x86/scalar_arms.h"

namespace nx::x86 {
namespace {

// Only the second operand can be an immediate or memory.
std::pair<ValueId, ValueId> commuted_operands(const Selector& s, const Instr& instr) {
  const ValueId a = instr.inline_operands[0];
  const ValueId b = instr.inline_operands[1];
  if (s.immediate(b)) return {a, b};
  const bool swaps = s.immediate(a) || (s.fusable_load(a) != nullptr && s.fusable_load(b) == nullptr);
  return swaps ? std::pair(b, a) : std::pair(a, b);
}

Operand work_source_or_immediate(Selector& s, ValueId value) {
  const std::optional<i64> number = s.immediate(value);
  return number ? imm(*number) : work_source(s, value);
}

void emit_in_place(Selector& s, Opcode opcode, const Instr& instr, ValueId a, const Operand& b, bool commutes) {
  const u32 size = work_size(instr.type);
  Operand target = inout(s.reg(instr.result), s.reg(a), size);
  // In a spill slot, a 32-bit instruction would not clear the upper half.
  if (b.is_immediate() && size == 8) target.first.constraint = Constraint::TiedAny;
  s.emit(opcode, {target, b}).commutative = commutes && b.is_register();
}

void emit_sum(Selector& s, const Instr& instr, ValueId a, const Operand& b) {
  const u32 size = work_size(instr.type);
  if (b.is_memory()) return emit_in_place(s, Opcode::Add, instr, a, b, false);
  const Operand result = sized_operand(operands::hinted(s.reg(instr.result), 1), size);
  s.emit(Opcode::Sum, {result, in(s.reg(a), size), b}).commutative = b.is_register();
}

// `base + (index << n)`, if `shifted` is such a shift and nothing else wants it.
std::optional<Operand> scaled_sum(Selector& s, ValueId base, ValueId shifted) {
  const Instr* shift = s.match(shifted, Op::Shl);
  const i64 count = shift == nullptr ? 0 : s.immediate(shift->inline_operands[1]).value_or(0);
  if (count < 1 || count > 3) return std::nullopt;
  return indexed(s.reg(base), s.reg(shift->inline_operands[0]), 1U << count);
}

std::optional<Operand> sum_as_address(Selector& s, ValueId a, ValueId b) {
  const std::optional<i64> number = s.immediate(b);
  if (!number) {
    if (s.fusable_load(b) != nullptr) return std::nullopt;
    const std::optional<Operand> scaled = scaled_sum(s, a, b);
    return scaled ? scaled : scaled_sum(s, b, a);
  }
  const Instr* inner = s.match(a, Op::Add);
  if (inner == nullptr) return std::nullopt;
  const auto [x, y] = commuted_operands(s, *inner);
  if (s.immediate(y) || s.fusable_load(y) != nullptr) return std::nullopt;
  const std::optional<Operand> scaled = sum_as_address(s, x, y);
  return (scaled ? *scaled : indexed(s.reg(x), s.reg(y))).plus(*number);
}

void select_add(Selector& s, const Instr& instr) {
  const auto [a, b] = commuted_operands(s, instr);
  if (const std::optional<Operand> sum = sum_as_address(s, a, b)) {
    s.emit(Opcode::Lea, {out(s.reg(instr.result), work_size(instr.type)), *sum});
    return;
  }
  emit_sum(s, instr, a, work_source_or_immediate(s, b));
}

void select_subtract(Selector& s, const Instr& instr) {
  const Operand b = work_source_or_immediate(s, instr.inline_operands[1]);
  if (b.is_immediate() && fits_signed(-b.arg.value, 32)) {
    return emit_sum(s, instr, instr.inline_operands[0], imm(-b.arg.value));
  }
  emit_in_place(s, Opcode::Sub, instr, instr.inline_operands[0], b, false);
}

void select_multiply(Selector& s, const Instr& instr) {
  const auto [a, b] = commuted_operands(s, instr);
  if (const std::optional<i64> factor = s.immediate(b)) {
    s.multiply(s.reg(instr.result), s.reg(a), *factor, work_size(instr.type));
    return;
  }
  emit_in_place(s, Opcode::Imul, instr, a, work_source(s, b), true);
}

// `x & ~y`, `x & (x - 1)` and `x & -x`.
bool select_bmi(Selector& s, const Instr& instr, ValueId x, ValueId other) {
  const u32 size = work_size(instr.type);
  const Operand result = out(s.reg(instr.result), size);
  if (const Instr* inverse = s.match(other, Op::Not); inverse != nullptr && instr.type != kBool) {
    s.emit(Opcode::Andn, {result, in(s.reg(inverse->inline_operands[0]), size), work_source(s, x)});
    return true;
  }
  const auto changes_x_by = [&](Op op, i64 number) {
    const Instr* step = s.match(other, op);
    return step != nullptr && step->inline_operands[0] == x && s.immediate(step->inline_operands[1]) == number;
  };
  const Instr* negation = s.match(other, Op::Neg);
  const bool isolates = negation != nullptr && negation->inline_operands[0] == x;
  if (!isolates && !changes_x_by(Op::Add, -1) && !changes_x_by(Op::Sub, 1)) return false;
  s.emit(isolates ? Opcode::Blsi : Opcode::Blsr, {result, in_any(s.reg(x), size)});
  return true;
}

bool select_mask(Selector& s, const Instr& instr, ValueId x, i64 mask) {
  const VReg result = s.reg(instr.result);
  const u32 kept = mask == 0xFF ? 1 : mask == 0xFFFF ? 2 : mask == 0xFFFFFFFF ? 4 : 0;
  if (kept != 0) {
    s.emit(kept == 4 ? Opcode::Mov : Opcode::Movzx, {out(result, 4), s.source(x).sized(kept)});
    return true;
  }
  if (!fits_unsigned(static_cast<u64>(mask), 32)) return false;
  s.emit(Opcode::And, {inout(result, s.reg(x), 4), imm(mask)});
  return true;
}

void select_bitwise(Selector& s, Opcode opcode, const Instr& instr) {
  const auto [a, b] = commuted_operands(s, instr);
  if (opcode == Opcode::And) {
    const std::optional<i64> mask = s.body().integer_constant(b);
    if (mask && select_mask(s, instr, a, *mask)) return;
    if (!mask && s.has(Feature::Bmi) && (select_bmi(s, instr, a, b) || select_bmi(s, instr, b, a))) return;
  }
  emit_in_place(s, opcode, instr, a, work_source_or_immediate(s, b), true);
}

void select_unary(Selector& s, Opcode opcode, const Instr& instr) {
  s.emit(opcode, {inout(s.reg(instr.result), s.reg(instr.inline_operands[0]), work_size(instr.type))});
}

void select_bit_move(Selector& s, Opcode opcode, const Instr& instr) {
  s.emit(opcode, {out(s.reg(instr.result)), in(s.reg(instr.inline_operands[0])), s.source(instr.inline_operands[1])});
}

}  // namespace

Operand work_source(Selector& s, ValueId value) {
  return size_of(s.type_of(value)) < 4 ? in_any(s.reg(value), 4) : s.source(value);
}

void select_integer(Selector& s, const Instr& instr) {
  switch (instr.op) {
    case Op::Add: return select_add(s, instr);
    case Op::Sub: return select_subtract(s, instr);
    case Op::Mul: return select_multiply(s, instr);
    case Op::DivS:
    case Op::DivU:
    case Op::RemS:
    case Op::RemU: return select_division(s, instr);
    case Op::And: return select_bitwise(s, Opcode::And, instr);
    case Op::Or: return select_bitwise(s, Opcode::Or, instr);
    case Op::Xor: return select_bitwise(s, Opcode::Xor, instr);
    case Op::Neg: return select_unary(s, Opcode::Neg, instr);
    case Op::Not:
      if (instr.type == kBool) return emit_in_place(s, Opcode::Xor, instr, instr.inline_operands[0], imm(1), false);
      return select_unary(s, Opcode::Not, instr);
    case Op::Bswap64: return select_unary(s, Opcode::Bswap, instr);
    case Op::Shl:
    case Op::ShrS:
    case Op::ShrU:
    case Op::Rotl:
    case Op::Rotr: return select_shift(s, instr);
    case Op::Select: return select_choice(s, instr);
    case Op::Clz32:
    case Op::Clz64:
    case Op::Ctz32:
    case Op::Ctz64:
    case Op::Popcnt32:
    case Op::Popcnt64: return select_bit_count(s, instr);
    case Op::UMulHi:
    case Op::SMulHi: return select_high_product(s, instr);
    case Op::Pdep: return select_bit_move(s, Opcode::Pdep, instr);
    case Op::Pext: return select_bit_move(s, Opcode::Pext, instr);
    case Op::Opaque: return s.bind(instr.result, s.reg(instr.inline_operands[0]));
    default: no_arm(instr);
  }
}

}  // namespace nx::x86
