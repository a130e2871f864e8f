// backends/x86/selector_folding.cpp: what an instruction can take into its operands: loads, immediates, address
// arithmetic, and extensions that are already there. Every search has a fixed bound.
#include "backends/common/function_code.h"
#include "backends/x86/selector.h"
#include "ir/op_info.h"

namespace nx::x86 {
namespace {

constexpr u32 kMostFoldedSteps = 4;
constexpr u32 kCleanTopDepth = 3;
constexpr u32 kMostCleanArguments = 4;

}  // namespace

Operand Selector::source(ValueId value) {
  const u32 size = size_of(type_of(value));
  if (const Instr* load = fusable_load(value)) return address(load->inline_operands[0], load->imm, size);
  return in_any(reg(value), size);
}

// Takes in a constant that is added to the index, or a shift of it, unless the result is in a register anyway.
void Selector::fold_index(AddressParts& parts) const {
  for (u32 step = 0; step < kMostFoldedSteps; ++step) {
    const Instr* instr = body().definition(parts.index);
    if (instr == nullptr || instr->operand_count != 2 || is_wanted(parts.index) || !is_near(parts.index)) return;
    const std::optional<i64> number = immediate(instr->inline_operands[1]);
    if (!number) return;
    if (instr->op == Op::Add || instr->op == Op::Sub) {
      const i64 offset = parts.offset + (instr->op == Op::Add ? *number : -*number) * parts.scale;
      if (!is_foldable_offset(offset)) return;
      parts.offset = offset;
    } else if (instr->op == Op::Shl && static_cast<u64>(*number) <= 3 && is_scale(u64{parts.scale} << *number)) {
      parts.scale <<= *number;
    } else {
      return;
    }
    parts.index = instr->inline_operands[0];
  }
}

bool Selector::fold_step(AddressParts& parts) const {
  const Instr* instr = body().definition(parts.base);
  if (instr == nullptr || (instr->op != Op::Gep && instr->op != Op::AddrOf)) return false;
  if (!is_foldable_offset(instr->imm) || !is_foldable_offset(parts.offset + instr->imm)) return false;
  if (needs_code(parts.base)) return false;
  if (instr->operand_count == 2) {
    const bool is_cheap = is_scale(instr->aux) || body()[parts.base].use_count == 1;
    if (parts.index || !is_cheap || !is_near(parts.base)) return false;
    parts.index = instr->inline_operands[1];
    parts.scale = instr->aux;
  }
  parts.base = instr->inline_operands[0];
  parts.offset += instr->imm;
  return true;
}

Operand Selector::address(ValueId pointer, i64 offset, u32 size) {
  return address_from({.base = pointer, .offset = offset}).sized(size);
}

Operand Selector::element_address(ValueId pointer, ValueId index, u32 scale, i64 offset) {
  return address_from({pointer, index, scale, offset});
}

Operand Selector::address_from(AddressParts parts) {
  if (!is_foldable_offset(parts.offset)) {
    const VReg moved = new_gpr();
    emit(Opcode::Sum, {out(moved), in(reg(parts.base)), in(integer(parts.offset))});
    return parts.index ? with_index(memory(moved), parts) : memory(moved);
  }
  for (u32 step = 0; step < kMostFoldedSteps && fold_step(parts);) ++step;
  if (parts.index) fold_index(parts);
  if (const std::optional<i64> index = parts.index ? immediate(parts.index) : std::nullopt;
      index && is_foldable_offset(*index * parts.scale) && is_foldable_offset(parts.offset + *index * parts.scale)) {
    parts = {.base = parts.base, .offset = parts.offset + *index * parts.scale};
  }
  const Operand start = base_address(parts.base, static_cast<bool>(parts.index)).plus(parts.offset);
  return parts.index ? with_index(start, parts) : start;
}

Operand Selector::base_address(ValueId pointer, bool has_index) {
  const Value& value = body()[pointer];
  const SymbolRef global{SymbolRef::Kind::Global, static_cast<u32>(value.bits)};
  if (value.kind == ValueKind::Global && !has_index && !is_bound_at_load(module(), global)) {
    return {Arg::anchored(Anchor::Global, global.index), {}};
  }
  const Instr* instr = body().definition(pointer);
  if (instr != nullptr && instr->op == Op::Alloca)
    return {Arg::anchored(Anchor::FrameObject, frame_object(*instr)), {}};
  return memory(reg(pointer));
}

// The address has the largest power of two that it can; the rest of the scale is a multiplication.
Operand Selector::with_index(Operand start, const AddressParts& parts) {
  if (parts.scale == 0) return start;
  const u32 scale = std::min(8U, parts.scale & -parts.scale);
  start.second = reg(parts.index);
  start.arg.scale = static_cast<u8>(scale);
  if (scale != parts.scale) start.second = multiply(new_gpr(), start.second, parts.scale / scale, 8);
  return start;
}

bool Selector::has_clean_top(ValueId value) const { return has_clean_top(value, kCleanTopDepth); }

// This must agree with the arms: every 32-bit instruction clears the upper half of its register.
bool Selector::has_clean_top(ValueId value, u32 depth) const {
  const Value& facts = body()[value];
  const u32 size = size_of(facts.type);
  if (size == 8 || facts.kind == ValueKind::ConstInt) return true;
  if (depth == 0) return false;
  if (facts.kind == ValueKind::Param) {
    const std::span<const BlockId> predecessors = body().predecessors(facts.block);
    const auto passes_clean = [&](BlockId from) {
      return has_clean_top(body().operand(body().terminator(from), facts.position), depth - 1);
    };
    return !predecessors.empty() && predecessors.size() <= kMostCleanArguments &&
           std::all_of(predecessors.begin(), predecessors.end(), passes_clean);
  }
  const Instr& instr = body()[facts.instr];
  switch (instr.op) {
    case Op::Load:
    case Op::Zext:
    case Op::ShrU: return true;
    case Op::And: return size == 4 || body().integer_constant(instr.inline_operands[1]).value_or(-1) >= 0;
    case Op::Add:
    case Op::Sub:
    case Op::Mul:
    case Op::Neg:
    case Op::Or:
    case Op::Xor:
    case Op::Not:
    case Op::Shl:
    case Op::ShrS:
    case Op::Rotl:
    case Op::Rotr:
    case Op::DivU:
    case Op::RemU:
    case Op::Select:
    case Op::Sext:
    case Op::Clz32:
    case Op::Ctz32:
    case Op::Popcnt32: return size == 4;
    case Op::FEq:
    case Op::FNe: return false;
    default: return op_info(instr.op).family == Family::Compare;
  }
}

VReg Selector::zero_extended(ValueId value, u32 size) {
  const u32 from = size_of(type_of(value));
  if (from >= size || has_clean_top(value)) return reg(value);
  const VReg result = new_gpr();
  // Some processors rename these away, but only between two registers.
  emit(from == 4 ? Opcode::Mov : Opcode::Movzx, {out(result, 4), in_any(reg(value), from)});
  return result;
}

VReg Selector::sign_extended(ValueId value, u32 size) {
  const u32 from = size_of(type_of(value));
  if (from >= size) return reg(value);
  if (const std::optional<i64> number = body().integer_constant(value)) return constant(integer_type(size), *number);
  const VReg result = new_gpr();
  emit(from == 4 ? Opcode::Movsxd : Opcode::Movsx, {out(result, size), source(value)});
  return result;
}

}  // namespace nx::x86
