// backends/riscv/select_integer.cpp: integer arithmetic, bits and comparisons.
#include <bit>

#include "backends/riscv/selector.h"
#include "ir/op_info.h"

namespace nx::riscv {
namespace {

using enum Opcode;

// The `w` forms keep an i32 sign-extended.
Opcode by_width(TypeId type, Opcode wide, Opcode word) { return type == kI32 ? word : wide; }

struct Operands {
  ValueId a;
  ValueId b;
};

Operands with_constant_last(const Selector& s, const Instr& instr) {
  const Operands given{instr.inline_operands[0], instr.inline_operands[1]};
  return s.body().is_constant(given.a) ? Operands{given.b, given.a} : given;
}

// The count of a shift by a constant that makes `value` and has no other use.
std::optional<u32> matched_shift(const Selector& s, ValueId value, Op op) {
  const Instr* shift = s.match(value, op);
  const std::optional<i64> count =
      shift != nullptr ? s.body().integer_constant(shift->inline_operands[1]) : std::nullopt;
  if (!count) return std::nullopt;
  return static_cast<u32>(*count) & (bit_width(shift->type) - 1);
}

ValueId first_operand(const Selector& s, ValueId value) { return s.body().definition(value)->inline_operands[0]; }

VReg select_add(Selector& s, TypeId type, Operands in) {
  if (const std::optional<i64> value = s.immediate(in.b))
    return s.op(by_width(type, Addi, Addiw), {s.low_bits(in.a)}, *value);
  if (type != kI64) return s.op(by_width(type, Add, Addw), {s.low_bits(in.a), s.low_bits(in.b)});
  if (s.match(in.a, Op::Shl) != nullptr || s.match(in.a, Op::Zext) != nullptr) std::swap(in.a, in.b);
  const Instr* widened = s.match(in.b, Op::Zext);
  // An unsigned load is no dearer than a signed one.
  if (widened != nullptr && s.made_by(widened->inline_operands[0], Op::Load) != nullptr) {
    return s.op(Add, {s.arg(in.a), s.arg(in.b)});
  }
  return s.indexed(s.arg(in.a), in.b, 1);
}

VReg select_subtract(Selector& s, TypeId type, ValueId a, ValueId b) {
  if (const std::optional<i64> value = s.immediate(b); value && fits_signed(-*value, 12)) {
    return s.op(by_width(type, Addi, Addiw), {s.low_bits(a)}, -*value);
  }
  return s.op(by_width(type, Sub, Subw), {s.low_bits(a), s.low_bits(b)});
}

VReg select_multiply(Selector& s, TypeId type, Operands in) {
  const auto factor = static_cast<u64>(s.body().integer_constant(in.b).value_or(0));
  const Arg a = s.low_bits(in.a);
  if (std::has_single_bit(factor) && std::countr_zero(factor) < 32) {
    return s.op(by_width(type, Slli, Slliw), {a}, std::countr_zero(factor));
  }
  if (s.has(Feature::Zba) && type != kI32 && (factor == 3 || factor == 5 || factor == 9)) {
    return s.op(variant(Sh1add, static_cast<u32>(std::countr_zero(factor - 1)) - 1), {a, a});
  }
  return s.op(by_width(type, Mul, Mulw), {a, s.low_bits(in.b)});
}

// `x & mask` where the mask is a run of low ones, or one bit, and `x` may be a shift.
VReg select_field(Selector& s, ValueId x, i64 mask) {
  const auto bits = static_cast<u64>(mask);
  const std::optional<u32> shift = matched_shift(s, x, Op::ShrU);
  if (mask == 1 && shift && s.has(Feature::Zbs)) return s.op(Bexti, {s.low_bits(first_operand(s, x))}, *shift);
  if (mask <= 0 || !std::has_single_bit(bits + 1) || fits_signed(mask, 12)) return {};
  const auto width = static_cast<u32>(std::countr_one(bits));
  if (width == 16 && s.has(Feature::Zbb)) return s.op(ZextH, {s.low_bits(x)});
  if (width == 32 && s.has(Feature::Zba)) return s.op(AddUw, {s.low_bits(x), {}});
  if (shift && *shift + width <= bit_width(s.type_of(x))) {
    return s.op(Srli, {s.op(Slli, {s.low_bits(first_operand(s, x))}, 64 - width - *shift)}, 64 - width);
  }
  // In a loop the mask can wait in a register.
  return s.is_in_loop() ? VReg() : s.op(Srli, {s.op(Slli, {s.low_bits(x)}, 64 - width)}, 64 - width);
}

struct Bitwise {
  Opcode plain, with_immediate, with_complement, one_bit, one_bit_immediate;
};

// The count of `1 << count`.
ValueId bit_number(const Selector& s, ValueId value) {
  const Instr* shift = s.match(value, Op::Shl);
  const bool is_bit =
      shift != nullptr && shift->type == kI64 && s.body().integer_constant(shift->inline_operands[0]) == 1;
  return is_bit && s.has(Feature::Zbs) ? shift->inline_operands[1] : ValueId();
}

VReg select_bitwise(Selector& s, const Instr& instr, const Bitwise& forms) {
  auto [a, b] = with_constant_last(s, instr);
  const bool is_and = instr.op == Op::And;
  if (const std::optional<i64> value = s.body().integer_constant(b)) {
    if (const VReg field = is_and ? select_field(s, a, *value) : VReg()) return field;
    const Arg source = is_and && *value >= 0 ? s.low_bits(a) : s.arg(a);
    if (fits_signed(*value, 12)) return s.op(forms.with_immediate, {source}, *value);
    const auto bit = static_cast<u64>(is_and ? ~*value : *value);
    if (s.has(Feature::Zbs) && std::has_single_bit(bit))
      return s.op(forms.one_bit_immediate, {source}, std::countr_zero(bit));
    return s.op(forms.plain, {source, s.reg(b)});
  }
  if (s.match(a, Op::Not) != nullptr || (!is_and && bit_number(s, a))) std::swap(a, b);
  if (s.match(b, Op::Not) != nullptr && instr.type != kBool && s.offers(Andn)) {
    const ValueId complemented = first_operand(s, b);
    if (const ValueId count = is_and ? bit_number(s, complemented) : ValueId())
      return s.op(Bclr, {s.arg(a), s.arg(count)});
    return s.op(forms.with_complement, {s.arg(a), s.arg(complemented)});
  }
  if (const ValueId count = is_and ? ValueId() : bit_number(s, b)) return s.op(forms.one_bit, {s.arg(a), s.arg(count)});
  return s.op(forms.plain, {s.arg(a), s.arg(b)});
}

// The hardware takes a count modulo 32 or 64 by itself.
Arg shift_count(Selector& s, ValueId count) {
  const i64 mask = bit_width(s.type_of(count)) - 1;
  const Instr* masked = s.made_by(s.without_truncation(count), Op::And);
  if (masked != nullptr && (s.body().integer_constant(masked->inline_operands[1]).value_or(0) & mask) == mask) {
    count = s.without_truncation(masked->inline_operands[0]);
  }
  return mask < 31 ? s.op(Andi, {s.low_bits(count)}, mask) : s.low_bits(count);
}

VReg select_shift(Selector& s, const Instr& instr, Opcode by_register, Opcode by_constant) {
  const auto [x, count] = Operands{instr.inline_operands[0], instr.inline_operands[1]};
  const std::optional<i64> constant = s.body().integer_constant(count);
  const u32 width = bit_width(instr.type);
  if (instr.op == Op::Shl && width == 64) {
    const Instr* widened = s.match(x, Op::Zext);
    if (constant && widened != nullptr && s.type_of(widened->inline_operands[0]) == kI32 && s.has(Feature::Zba)) {
      return s.op(SlliUw, {s.low_bits(widened->inline_operands[0])}, *constant & 63);
    }
    if (s.body().integer_constant(x) == 1 && s.has(Feature::Zbs)) return s.op(Bset, {{}, shift_count(s, count)});
  }
  const Arg source = width >= 32 || instr.op == Op::Shl ? s.low_bits(x)
                     : instr.op == Op::ShrU             ? s.zero_extended(x)
                                                        : s.sign_extended(x);
  if (constant) return s.op(by_constant, {source}, *constant & (width - 1));
  return s.op(by_register, {source, shift_count(s, count)});
}

VReg select_rotate(Selector& s, const Instr& instr, bool is_left) {
  const TypeId type = instr.type;
  const Arg source = s.low_bits(instr.inline_operands[0]);
  if (const std::optional<i64> count = s.body().integer_constant(instr.inline_operands[1])) {
    const auto right = static_cast<u32>(is_left ? -static_cast<u64>(*count) : static_cast<u64>(*count));
    return s.op(by_width(type, Rori, Roriw), {source}, right & (bit_width(type) - 1));
  }
  return s.op(is_left ? by_width(type, Rol, Rolw) : by_width(type, Ror, Rorw),
              {source, shift_count(s, instr.inline_operands[1])});
}

VReg select_extreme(Selector& s, const Instr& instr, Opcode opcode) {
  const bool is_signed = opcode == Min || opcode == Max;
  const auto widened = [&](ValueId value) -> Arg {
    if (size_of(instr.type) >= 4) return s.arg(value);
    return is_signed ? s.sign_extended(value) : s.zero_extended(value);
  };
  return s.op(opcode, {widened(instr.inline_operands[0]), widened(instr.inline_operands[1])});
}

// The result takes over the register of the value that is more likely to end here.
VReg select_choice(Selector& s, ValueId test, ValueId if_true, ValueId if_false) {
  const Condition condition = s.condition(test);
  const bool keeps_true = s.body().is_constant(if_false) || s.body()[if_true].kind == ValueKind::Param;
  if (keeps_true) return s.choose(!condition, s.reg(if_false), s.reg(if_true));
  return s.choose(condition, s.reg(if_true), s.reg(if_false));
}

// The constant that an operand of a condition is.
std::optional<i64> constant_in(const Selector& s, Arg arg) {
  if (!arg.vreg) return 0;
  const VRegInfo& info = s.code().vregs[arg.vreg];
  if (!info.is_constant()) return std::nullopt;
  const ValueLoc& recipe = s.code().constants[info.constant];
  const bool is_small = recipe.kind == VL_REMAT && recipe.index == static_cast<u32>(Recipe::Integer) &&
                        recipe.value > -2048 && recipe.value < 2047;
  return is_small ? std::optional(recipe.value) : std::nullopt;
}

VReg materialize_condition(Selector& s, const Condition& condition) {
  const auto [branch, a, b] = condition;
  const std::optional<i64> right = constant_in(s, b);
  if (branch == Beq || branch == Bne) {
    const Arg difference = right == 0 ? a : right ? s.op(Xori, {a}, *right) : s.op(Xor, {a, b});
    return branch == Beq ? s.op(Sltiu, {difference}, 1) : s.op(Sltu, {{}, difference});
  }
  const bool is_signed = branch == Blt || branch == Bge;
  const bool is_less = branch == Blt || branch == Bltu;
  const Opcode with_immediate = is_signed ? Slti : Sltiu;
  if (const std::optional<i64> left = constant_in(s, a); left && !is_less && (is_signed || *left >= 0)) {
    return s.op(with_immediate, {b}, *left + 1);
  }
  const VReg less = right ? s.op(with_immediate, {a}, *right) : s.op(is_signed ? Slt : Sltu, {a, b});
  return is_less ? less : s.op(Xori, {less}, 1);
}

}  // namespace

VReg select_integer(Selector& s, const Instr& instr) {
  const TypeId type = instr.type;
  const ValueId a = instr.inline_operands[0];
  const ValueId b = instr.inline_operands[1];
  const auto binary = [&](Opcode wide, Opcode word) {
    return s.op(by_width(type, wide, word), {s.low_bits(a), s.low_bits(b)});
  };
  switch (instr.op) {
    case Op::Add: return select_add(s, type, with_constant_last(s, instr));
    case Op::Sub: return select_subtract(s, type, a, b);
    case Op::Mul: return select_multiply(s, type, with_constant_last(s, instr));
    case Op::DivS: return binary(Div, Divw);
    case Op::DivU: return binary(Divu, Divuw);
    case Op::RemS: return binary(Rem, Remw);
    case Op::RemU: return binary(Remu, Remuw);
    case Op::UMulHi: return binary(Mulhu, Mulhu);
    case Op::SMulHi: return binary(Mulh, Mulh);
    case Op::Neg: return s.op(by_width(type, Sub, Subw), {{}, s.low_bits(a)});
    case Op::Not: return s.op(Xori, {s.arg(a)}, type == kBool ? 1 : -1);
    case Op::And: return select_bitwise(s, instr, {And, Andi, Andn, Bclr, Bclri});
    case Op::Or: return select_bitwise(s, instr, {Or, Ori, Orn, Bset, Bseti});
    case Op::Xor: return select_bitwise(s, instr, {Xor, Xori, Xnor, Binv, Binvi});
    case Op::Shl: return select_shift(s, instr, by_width(type, Sll, Sllw), by_width(type, Slli, Slliw));
    case Op::ShrU: return select_shift(s, instr, by_width(type, Srl, Srlw), by_width(type, Srli, Srliw));
    case Op::ShrS: return select_shift(s, instr, by_width(type, Sra, Sraw), by_width(type, Srai, Sraiw));
    case Op::Rotl:
    case Op::Rotr: return select_rotate(s, instr, instr.op == Op::Rotl);
    case Op::MinS: return select_extreme(s, instr, Min);
    case Op::MinU: return select_extreme(s, instr, Minu);
    case Op::MaxS: return select_extreme(s, instr, Max);
    case Op::MaxU: return select_extreme(s, instr, Maxu);
    case Op::Select: return select_choice(s, a, b, instr.inline_operands[2]);
    case Op::Bswap64: return s.op(Rev8, {s.arg(a)});
    case Op::Clz32: return s.op(Clzw, {s.low_bits(a)});
    // QEMU 7.2 looks at the upper word when the lower one is zero.
    case Op::Ctz32: return s.op(Ctzw, {s.arg(a)});
    case Op::Popcnt32: return s.op(Cpopw, {s.low_bits(a)});
    case Op::Clz64: return s.op(Clz, {s.arg(a)});
    case Op::Ctz64: return s.op(Ctz, {s.arg(a)});
    case Op::Popcnt64: return s.op(Cpop, {s.arg(a)});
    case Op::Opaque: return s.op(Addi, {s.arg(a)});
    default: no_arm(instr);
  }
}

VReg select_compare(Selector& s, const Instr& instr) {
  const ValueId a = instr.inline_operands[0];
  if (!is_float(s.type_of(a))) return materialize_condition(s, s.condition(instr.result));
  const Opcode single = instr.op == Op::FLt ? FltS : instr.op == Op::FLe ? FleS : FeqS;
  const VReg holds = s.op(variant(single, s.type_of(a) == kF64 ? 1 : 0), {s.reg(a), s.reg(instr.inline_operands[1])});
  return instr.op == Op::FNe ? s.op(Xori, {holds}, 1) : holds;
}

}  // namespace nx::riscv
