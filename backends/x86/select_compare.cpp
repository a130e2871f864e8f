// backends/x86/select_compare.cpp: comparisons, as flags for a branch, a check or a choice, and as values.
#include "backends/x86/scalar_arms.h"
#include "ir/op_info.h"

namespace nx::x86 {
namespace {

Condition integer_condition(const Instr& instr) {
  switch (instr.op) {
    case Op::Eq: return Condition::Equal;
    case Op::Ne: return Condition::NotEqual;
    case Op::LtS: return Condition::Less;
    case Op::LeS: return Condition::LessOrEqual;
    case Op::GtS: return Condition::Greater;
    case Op::GeS: return Condition::GreaterOrEqual;
    case Op::LtU: return Condition::Below;
    case Op::LeU: return Condition::BelowOrEqual;
    case Op::GtU: return Condition::Above;
    case Op::GeU: return Condition::AboveOrEqual;
    default: no_arm(instr);
  }
}

// For the same comparison with its operands exchanged.
Condition mirrored(Condition condition) {
  switch (condition) {
    case Condition::Less: return Condition::Greater;
    case Condition::Greater: return Condition::Less;
    case Condition::LessOrEqual: return Condition::GreaterOrEqual;
    case Condition::GreaterOrEqual: return Condition::LessOrEqual;
    case Condition::Below: return Condition::Above;
    case Condition::Above: return Condition::Below;
    case Condition::BelowOrEqual: return Condition::AboveOrEqual;
    case Condition::AboveOrEqual: return Condition::BelowOrEqual;
    default: return condition;
  }
}

bool takes_two_jumps(Op op) { return op == Op::FEq || op == Op::FNe; }

// Only "above" is false with a NaN, so `a < b` is asked as `b > a`.
Condition compare_floats(Selector& s, const Instr& instr) {
  const u32 size = size_of(s.type_of(instr.inline_operands[0]));
  s.vector(size == 4 ? Opcode::Ucomiss : Opcode::Ucomisd, size,
           {s.reg(instr.inline_operands[1]), s.source(instr.inline_operands[0])});
  if (takes_two_jumps(instr.op)) return instr.op == Op::FEq ? Condition::FloatEqual : Condition::FloatNotEqual;
  return instr.op == Op::FLt ? Condition::Above : Condition::AboveOrEqual;
}

// `(x >> n) & 1` or `x & (1 << n)`: the carry flag gets the bit.
bool test_one_bit(Selector& s, ValueId a, ValueId b) {
  const u32 size = size_of(s.type_of(a));
  const Instr* shift = nullptr;
  ValueId tested;
  if (s.immediate(b) == 1 && ((shift = s.match(a, Op::ShrU)) != nullptr || (shift = s.match(a, Op::ShrS)) != nullptr)) {
    tested = shift->inline_operands[0];
  } else if ((shift = s.match(b, Op::Shl)) != nullptr && s.immediate(shift->inline_operands[0]) == 1) {
    tested = a;
  }
  if (!tested || size < 4) return false;
  const std::optional<i64> number = s.immediate(shift->inline_operands[1]);
  s.emit(Opcode::Bt, {in(s.reg(tested), size),
                      number ? imm(*number & (8 * size - 1)) : in(s.reg(shift->inline_operands[1]), size)});
  return true;
}

// Gives the condition under which `a & b` is not zero.
Condition test_bits(Selector& s, ValueId a, ValueId b) {
  if (test_one_bit(s, a, b) || test_one_bit(s, b, a)) return Condition::Below;
  if (s.immediate(a) || s.fusable_load(b) != nullptr) std::swap(a, b);
  if (const std::optional<i64> mask = s.immediate(b)) {
    const Operand tested = s.source(a);
    s.emit(Opcode::Test, {fits_unsigned(static_cast<u64>(*mask), 8) ? tested.sized(1) : tested, imm(*mask)});
  } else {
    s.emit(Opcode::Test, {s.source(a), in(s.reg(b), size_of(s.type_of(b)))});
  }
  return Condition::NotEqual;
}

Condition compare_with_zero(Selector& s, ValueId value, Condition condition) {
  const bool is_equality = condition == Condition::Equal || condition == Condition::NotEqual;
  if (const Instr* masking = s.match(value, Op::And); masking != nullptr && is_equality) {
    const Condition is_set = test_bits(s, masking->inline_operands[0], masking->inline_operands[1]);
    return condition == Condition::NotEqual ? is_set : opposite(is_set);
  }
  if (condition == Condition::Less) condition = Condition::Sign;
  if (condition == Condition::GreaterOrEqual) condition = Condition::NoSign;
  MachineInstr& compare = s.emit(Opcode::Cmp, {s.source(value), imm(0)});
  if (is_equality || condition == Condition::Sign || condition == Condition::NoSign) compare.mode |= kOnlyZeroOrSign;
  return condition;
}

Condition compare_integers(Selector& s, const Instr& instr) {
  ValueId a = instr.inline_operands[0];
  ValueId b = instr.inline_operands[1];
  Condition condition = integer_condition(instr);
  if (!s.immediate(b) && (s.immediate(a) || s.fusable_load(a) != nullptr)) {
    std::swap(a, b);
    condition = mirrored(condition);
  }
  if (const std::optional<i64> number = s.immediate(b)) {
    if (*number == 0) return compare_with_zero(s, a, condition);
    s.emit(Opcode::Cmp, {s.source(a), imm(*number)});
  } else {
    s.emit(Opcode::Cmp, {in(s.reg(a), size_of(s.type_of(a))), s.source(b)});
  }
  return condition;
}

Condition compare(Selector& s, const Instr& instr) {
  return is_float(s.type_of(instr.inline_operands[0])) ? compare_floats(s, instr) : compare_integers(s, instr);
}

// Comparing again is as cheap as testing a bool, but keeps two operands alive in place of one.
bool is_worth_repeating(const Selector& s, const Instr& instr) {
  return s.is_here(instr) || (s.is_near(instr.result) && !s.is_wanted(instr.result));
}

Condition set_flags(Selector& s, ValueId value, bool may_take_two_jumps) {
  bool is_negated = false;
  const Instr* instr = s.body().definition(value);
  if (instr != nullptr && instr->op == Op::Not) {
    is_negated = true;
    value = instr->inline_operands[0];
    instr = s.body().definition(value);
  }
  const bool is_comparison = instr != nullptr && op_info(instr->op).family == Family::Compare &&
                             (may_take_two_jumps || !takes_two_jumps(instr->op));
  const Condition condition = is_comparison && is_worth_repeating(s, *instr)
                                  ? compare(s, *instr)
                                  : compare_with_zero(s, value, Condition::NotEqual);
  return is_negated ? opposite(condition) : condition;
}

// With a float comparison, a mask of all ones or all zeros picks without a branch.
bool choose_by_mask(Selector& s, const Instr& instr) {
  enum Predicate : u8 { kEqual = 0, kLess = 1, kLessOrEqual = 2, kNotEqual = 4 };
  const Instr* test = s.body().definition(instr.inline_operands[0]);
  if (test == nullptr || op_info(test->op).family != Family::Compare || !is_float(instr.type) ||
      s.type_of(test->inline_operands[0]) != instr.type || !s.is_here(*test)) {
    return false;
  }
  const Predicate predicate = test->op == Op::FEq   ? kEqual
                              : test->op == Op::FNe ? kNotEqual
                              : test->op == Op::FLt ? kLess
                                                    : kLessOrEqual;
  const VReg mask = s.vector(instr.type == kF32 ? Opcode::Cmpss : Opcode::Cmpsd, size_of(instr.type),
                             {s.reg(test->inline_operands[0]), s.reg(test->inline_operands[1]), imm(predicate)});
  const VReg if_true = s.reg(instr.inline_operands[1]);
  const VReg if_false = s.reg(instr.inline_operands[2]);
  if (s.has(Feature::Avx)) {
    s.vector_into(s.reg(instr.result), Opcode::Blendvps, 16, {if_false, if_true, mask});
  } else {
    s.vector_into(s.reg(instr.result), Opcode::Orps, 16,
                  {s.vector(Opcode::Andps, 16, {if_true, mask}), s.vector(Opcode::Andnps, 16, {mask, if_false})});
  }
  return true;
}

}  // namespace

Condition select_condition(Selector& s, ValueId value) { return set_flags(s, value, true); }
Condition select_simple_condition(Selector& s, ValueId value) { return set_flags(s, value, false); }

void select_compare(Selector& s, const Instr& instr) {
  const Condition condition = compare(s, instr);
  const VReg result = s.reg(instr.result);
  if (!takes_two_jumps(instr.op)) {
    // Writing one byte of a fresh zero does not wait for the register's last value, and needs no extension.
    s.emit(Opcode::Set, {inout(result, s.integer(0), 1)}, condition);
    return;
  }
  const bool is_equal = instr.op == Op::FEq;
  const VReg same = s.new_gpr();
  const VReg ordered = s.new_gpr();
  s.emit(Opcode::Set, {out(same, 1)}, is_equal ? Condition::Equal : Condition::NotEqual);
  s.emit(Opcode::Set, {out(ordered, 1)}, is_equal ? Condition::NoParity : Condition::Parity);
  s.emit(is_equal ? Opcode::And : Opcode::Or, {inout(result, same, 1), in(ordered, 1)});
}

void select_choice(Selector& s, const Instr& instr) {
  if (choose_by_mask(s, instr)) return;
  const VReg result = s.reg(instr.result);
  ValueId if_true = instr.inline_operands[1];
  ValueId if_false = instr.inline_operands[2];
  Condition condition = select_simple_condition(s, instr.inline_operands[0]);
  // A constant costs no register as the input that is overwritten.
  if (s.body().is_constant(if_true)) {
    std::swap(if_true, if_false);
    condition = opposite(condition);
  }
  const bool is_general = register_kind(instr.type).reg_class == RegClass::Int;
  const u32 size = work_size(instr.type);
  s.emit(is_general ? Opcode::Cmov : Opcode::MoveIf,
         {inout(result, s.reg(if_false), size), in_any(s.reg(if_true), size)}, condition);
}

}  // namespace nx::x86
