// backends/riscv/selector_folding.cpp: extensions, addresses and conditions, with what makes them folded in.
#include <bit>

#include "backends/riscv/selector.h"
#include "ir/op_info.h"

namespace nx::riscv {
namespace {

// How far the questions about a value look through the instructions that make it.
constexpr u32 kDeepestFold = 4;

struct Comparison {
  Opcode branch;
  bool is_swapped = false;
};

std::optional<Comparison> comparison_for(Op op) {
  switch (op) {
    case Op::Eq: return Comparison{Opcode::Beq};
    case Op::Ne: return Comparison{Opcode::Bne};
    case Op::LtS: return Comparison{Opcode::Blt};
    case Op::GeS: return Comparison{Opcode::Bge};
    case Op::GtS: return Comparison{Opcode::Blt, true};
    case Op::LeS: return Comparison{Opcode::Bge, true};
    case Op::LtU: return Comparison{Opcode::Bltu};
    case Op::GeU: return Comparison{Opcode::Bgeu};
    case Op::GtU: return Comparison{Opcode::Bltu, true};
    case Op::LeU: return Comparison{Opcode::Bgeu, true};
    default: return std::nullopt;
  }
}

}  // namespace

ValueId Selector::without_truncation(ValueId value) const {
  const Instr* truncation = made_by(value, Op::Trunc);
  return truncation != nullptr && is_near(value) ? truncation->inline_operands[0] : value;
}

std::optional<i64> Selector::immediate(ValueId value) const {
  const std::optional<i64> constant = body().integer_constant(value);
  return constant && fits_signed(*constant, 12) ? constant : std::nullopt;
}

ValueId Selector::repeated_scalar(ValueId value) {
  const TypeId lane = lane_type(type_of(value));
  if (lane == type_of(value)) return value;
  if (const Instr* splat = made_by(value, Op::VSplat)) return splat->inline_operands[0];
  if (!body().is_constant(value)) return {};
  const std::span<const u8> bytes = body().vector_bytes(value);
  if (!std::equal(bytes.begin() + size_of(lane), bytes.end(), bytes.begin())) return {};
  u64 bits = 0;
  for (u32 i = 0; i < size_of(lane); ++i) bits |= u64{bytes[i]} << 8 * i;
  return constant_value(lane, bits);
}

void Selector::want_lanes(ValueId vector, ValueId count) {
  if (vector.index >= wanted_lanes_.size()) wanted_lanes_.resize(vector.index + 1);
  WantedLanes& wanted = wanted_lanes_[vector.index];
  if (wanted.users == 0 || wanted.count == count) wanted = {count, wanted.users + 1};
}

ValueId Selector::wanted_lanes(ValueId vector) const {
  const bool all_agree =
      vector.index < wanted_lanes_.size() && wanted_lanes_[vector.index].users == body()[vector].use_count;
  return all_agree ? wanted_lanes_[vector.index].count : ValueId();
}

bool Selector::is_zero_extended(ValueId value, u32 depth) const {
  const TypeId type = type_of(value);
  if (type == kBool || size_of(type) == 8) return true;
  if (const std::optional<i64> constant = body().integer_constant(value)) return *constant >= 0;
  const Instr* instr = body().definition(value);
  if (instr == nullptr || depth == kDeepestFold) return false;
  const auto operand_is = [&](u32 position) { return is_zero_extended(instr->inline_operands[position], depth + 1); };
  switch (instr->op) {
    case Op::Zext:
    case Op::Clz32:
    case Op::Ctz32:
    case Op::Popcnt32: return true;
    case Op::Load: return type != kI32;
    case Op::ShrU: return type != kI32 || (body().integer_constant(instr->inline_operands[1]).value_or(0) & 31) != 0;
    case Op::And: return operand_is(1) || operand_is(0);
    case Op::Or:
    case Op::Xor: return operand_is(1) && operand_is(0);
    case Op::Select: return operand_is(1) && operand_is(2);
    default: return false;
  }
}

VReg Selector::extend(Arg source, u32 bytes, bool is_signed) {
  if (!is_signed && bytes == 1) return op(Opcode::Andi, {source}, 0xFF);
  if (!is_signed && bytes == 4 && has(Feature::Zba)) return op(Opcode::AddUw, {source, {}});
  if (bytes < 4 && has(Feature::Zbb)) {
    return op(!is_signed ? Opcode::ZextH : bytes == 1 ? Opcode::SextB : Opcode::SextH, {source});
  }
  const u32 padding = 64 - 8 * bytes;
  return op(is_signed ? Opcode::Srai : Opcode::Srli, {op(Opcode::Slli, {source}, padding)}, padding);
}

VReg Selector::zero_extended(ValueId value) {
  if (is_zero_extended(value)) return reg(value);
  const u32 bytes = size_of(type_of(value));
  if (const std::optional<i64> constant = body().integer_constant(value)) {
    return integer(static_cast<i64>(zero_extend(static_cast<u64>(*constant), 8 * bytes)));
  }
  if (const Instr* source = fusable_load(value))
    return load(Opcode::Lwu, address(source->inline_operands[0], source->imm));
  return extend(low_bits(value), bytes, false);
}

VReg Selector::sign_extended(ValueId value) {
  const u32 bytes = size_of(type_of(value));
  const bool is_known = body().is_constant(value) || made_by(value, Op::Sext) || made_by(value, Op::ShrS);
  if (bytes >= 4 || type_of(value) == kBool || is_known) return reg(value);
  if (const Instr* source = fusable_load(value)) {
    return load(bytes == 1 ? Opcode::Lb : Opcode::Lh, address(source->inline_operands[0], source->imm));
  }
  return extend(low_bits(value), bytes, true);
}

Address Selector::address(ValueId pointer, i64 offset) {
  for (u32 depth = 0; depth < kDeepestFold; ++depth) {
    const Instr* gep = made_by(pointer, Op::Gep);
    if (gep == nullptr || !fits_signed(gep->imm, 12) || !fits_signed(offset, 32) || !fits_signed(offset + gep->imm, 12))
      break;
    const auto [base, index] = std::pair(gep->inline_operands[0], gep->inline_operands[1]);
    if (gep->operand_count == 2) {
      if (gep->imm == 0 || match(pointer, Op::Gep) == nullptr) break;
      return {indexed(reg(base), index, gep->aux), offset + gep->imm};
    }
    // A pointer that is stepped in a loop must not keep its old value alive as well.
    if (body()[base].kind == ValueKind::Param && body()[base].block != kEntryBlock && is_wanted(pointer)) break;
    offset += gep->imm;
    pointer = base;
  }
  if (!fits_signed(offset, 30)) return {reg(pointer), offset};
  // In a loop, a global's address is worth a register.
  if (const Value& value = body()[pointer]; value.kind == ValueKind::Global && !is_in_loop()) {
    const GlobalId global(static_cast<u32>(value.bits));
    if (!is_bound_at_load(module(), {SymbolRef::Kind::Global, global.index}))
      return {{kFromGlobal, global.index}, offset};
  }
  const VReg base = reg(pointer);
  if (!code().vregs[base].is_constant()) return {base, offset};
  const ValueLoc& place = code().constants[code().vregs[base].constant];
  if (place.kind == VL_ALLOCA && fits_signed(place.value, 30))
    return {{kFromFrameObject, place.index}, offset + place.value};
  return {base, offset};
}

VReg Selector::indexed(Arg base, ValueId index, u32 scale) {
  if (!std::has_single_bit(scale)) return op(Opcode::Add, {base, op(Opcode::Mul, {reg(index), integer(scale)})});
  auto shift = static_cast<u32>(std::countr_zero(scale));
  if (const Instr* scaled = match(index, Op::Shl)) {
    const i64 more = body().integer_constant(scaled->inline_operands[1]).value_or(-1);
    if (more >= 0 && more < 32) {
      shift += static_cast<u32>(more);
      index = scaled->inline_operands[0];
    }
  }
  if (has(Feature::Zba) && shift <= 3) {
    const Instr* widened = made_by(index, Op::Zext);
    if (widened != nullptr && type_of(widened->inline_operands[0]) == kI32 && match(index, Op::Zext) != nullptr) {
      return op(variant(Opcode::AddUw, shift), {low_bits(widened->inline_operands[0]), base});
    }
    if (shift != 0) return op(variant(Opcode::Sh1add, shift - 1), {reg(index), base});
  }
  return op(Opcode::Add, {base, shift == 0 ? reg(index) : op(Opcode::Slli, {reg(index)}, shift)});
}

// Sign extension keeps the unsigned order too, so an i32 needs nothing.
Condition Selector::integer_condition(const Instr& compare) {
  const Comparison comparison = comparison_for(compare.op).value_or(Comparison{});
  const bool is_signed = comparison.branch == Opcode::Blt || comparison.branch == Opcode::Bge;
  const ValueId a = compare.inline_operands[comparison.is_swapped ? 1 : 0];
  const ValueId b = compare.inline_operands[comparison.is_swapped ? 0 : 1];
  const auto widened = [&](ValueId value) -> Arg {
    if (size_of(type_of(value)) >= 4 || body().integer_constant(value) == 0) return arg(value);
    return is_signed ? sign_extended(value) : zero_extended(value);
  };
  // `a < 1` is `0 >= a`, and `-1 < b` is `b >= 0`.
  const bool is_ordering = comparison.branch != Opcode::Beq && comparison.branch != Opcode::Bne;
  if (is_ordering && body().integer_constant(b) == 1) return {opposite_branch(comparison.branch), {}, widened(a)};
  if (is_signed && body().integer_constant(a) == -1) return {opposite_branch(comparison.branch), widened(b), {}};
  return {comparison.branch, widened(a), widened(b)};
}

Condition Selector::condition(ValueId value) {
  const Instr* negation = made_by(value, Op::Not);
  if (negation != nullptr && is_near(value)) value = negation->inline_operands[0];
  const bool is_negated = negation != nullptr && value != negation->result;
  const Instr* source = body().definition(value);
  Condition result;
  if (source != nullptr && comparison_for(source->op) && is_near(value)) {
    result = integer_condition(*source);
  } else if (match(value, Op::FNe) != nullptr) {
    const ValueId a = source->inline_operands[0];
    result = {Opcode::Beq,
              op(type_of(a) == kF32 ? Opcode::FeqS : Opcode::FeqD, {reg(a), reg(source->inline_operands[1])})};
  } else {
    result = {Opcode::Bne, arg(value)};
  }
  return is_negated ? !result : result;
}

}  // namespace nx::riscv
