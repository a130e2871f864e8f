// backends/x86/select_vector.cpp: the arms for vector values, as far as ir/target/legality_x86.cpp calls them native.
#include <algorithm>

#include "backends/x86/vector_code.h"
#include "ir/op_info.h"

namespace nx::x86 {
namespace {

// How far the tests below look through the instructions that make a value.
constexpr u32 kLaneSearchDepth = 3;

// Every bit that some lane of the value may have set. The lanes are `bytes` wide, whatever the value's type.
u64 possible_lane_bits(const Body& body, ValueId value, u32 bytes, u32 depth = kLaneSearchDepth) {
  const u64 all = low_mask(8 * bytes);
  if (body.is_constant(value)) {
    u64 bits = 0;
    const std::span<const u8> data = body.vector_bytes(value);
    for (u32 i = 0; i < data.size(); ++i) bits |= u64{data[i]} << (i % bytes * 8);
    return bits;
  }
  const Instr* source = body.definition(value);
  if (source == nullptr || depth == 0) return all;
  const std::span<const ValueId> operands = body.operands(*source);
  const auto of = [&](u32 position) { return possible_lane_bits(body, operands[position], bytes, depth - 1); };
  const bool has_same_lanes = size_of(lane_type(source->type)) == bytes;
  switch (source->op) {
    case Op::Bitcast: return of(0);
    case Op::VAnd: return of(0) & of(1);
    case Op::VOr: return of(0) | of(1);
    case Op::VZext:
    case Op::VZextLow: return has_same_lanes ? low_mask(bit_width(lane_type(body.type_of(operands[0])))) : all;
    case Op::VShrU:
      return has_same_lanes ? all >> (body.integer_constant(operands[1]).value_or(0) & (8 * bytes - 1)) : all;
    default: return all;
  }
}

// Whether each byte is known to be all ones or all zeros.
bool is_byte_mask(const Body& body, ValueId value, u32 depth = kLaneSearchDepth) {
  if (body.is_constant(value)) {
    const std::span<const u8> data = body.vector_bytes(value);
    return std::all_of(data.begin(), data.end(), [](u8 byte) { return byte == 0 || byte == 0xFF; });
  }
  const Instr* source = body.definition(value);
  if (source == nullptr || depth == 0) return false;
  const auto holds = [&](u32 position) { return is_byte_mask(body, body.operands(*source)[position], depth - 1); };
  switch (source->op) {
    case Op::Bitcast:
    case Op::VSext:
    case Op::VSextLow: return holds(0);
    case Op::VAnd:
    case Op::VOr:
    case Op::VXor:
    case Op::VShuffle: return holds(0) && holds(1);
    default: return op_info(source->op).result == Pattern::MaskOfT;
  }
}

// The value that this one is the complement of, if that can be folded into its user.
ValueId complemented_vector(const Selector& s, ValueId value) {
  const Instr* flip = s.match(value, Op::VXor);
  if (flip == nullptr || !s.body().is_constant(flip->inline_operands[1])) return {};
  const std::span<const u8> data = s.body().vector_bytes(flip->inline_operands[1]);
  return std::all_of(data.begin(), data.end(), [](u8 byte) { return byte == 0xFF; }) ? flip->inline_operands[0]
                                                                                     : ValueId();
}

bool is_extended_from_32(const Body& body, ValueId value) {
  const Instr* source = body.definition(value);
  return source != nullptr && (source->op == Op::VSext || source->op == Op::VSextLow);
}

VReg select_word_product(VectorCode code, ValueId a, ValueId b) {
  Selector& s = code.s;
  if (s.has(Feature::Sse41) && is_extended_from_32(s.body(), a) && is_extended_from_32(s.body(), b)) {
    return code(Opcode::Pmuldq, {s.reg(a), s.reg(b)});
  }
  const auto is_short = [&](ValueId value) { return possible_lane_bits(s.body(), value, 8) >> 32 == 0; };
  const VReg first = s.reg(a);
  return multiply_words(code, first, is_short(a), s.reg(b), is_short(b));
}

VReg select_lane_pairs(VectorCode code, Op op, ValueId a, ValueId b) {
  Selector& s = code.s;
  const TypeId lane = lane_type(s.type_of(a));
  if (op == Op::VMul && lane == kI64) return select_word_product(code, a, b);
  if (op == Op::VAnd) {
    if (const ValueId x = complemented_vector(s, a)) return code(Opcode::Pandn, {s.reg(x), s.source(b)});
    if (const ValueId x = complemented_vector(s, b)) return code(Opcode::Pandn, {s.reg(x), s.source(a)});
  }
  const bool prefers_second = s.body().is_constant(a) || (s.fusable_load(a) != nullptr && s.fusable_load(b) == nullptr);
  if (op_info(op).laws.commutative && prefers_second) std::swap(a, b);
  const VReg first = s.reg(a);
  return combine_lanes(code, op, lane, first, s.source(b));
}

VReg select_lane_shifts(VectorCode code, Op op, ValueId x, ValueId counts) {
  Selector& s = code.s;
  const TypeId lane = lane_type(s.type_of(x));
  const u64 mask = bit_width(lane) - 1;
  const bool is_reduced = possible_lane_bits(s.body(), counts, size_of(lane)) <= mask;
  const Operand by = is_reduced ? s.source(counts) : code(Opcode::Pand, {s.source(counts), code.repeated(lane, mask)});
  return code(lane_opcode(op, lane), {s.reg(x), by});
}

VReg select_blend(VectorCode code, ValueId mask, ValueId if_set, ValueId if_clear) {
  Selector& s = code.s;
  if (const ValueId opposite_mask = complemented_vector(s, mask)) {
    mask = opposite_mask;
    std::swap(if_set, if_clear);
  }
  const VReg selector = s.reg(mask);
  if (is_zero_vector(s.body(), if_clear)) return code(Opcode::Pand, {selector, s.source(if_set)});
  if (is_zero_vector(s.body(), if_set)) return code(Opcode::Pandn, {selector, s.source(if_clear)});
  const Operand chosen = s.source(if_set);
  if (s.has(Feature::Sse41) && is_byte_mask(s.body(), mask)) {
    return code(Opcode::Pblendvb, {s.reg(if_clear), chosen, selector});
  }
  return blend_bits(code, selector, chosen, s.source(if_clear));
}

// `pshufb` gives zero only where the top bit of an index is set, and has a table for each 16 bytes.
VReg select_lookup(VectorCode code, ValueId table, ValueId indices) {
  Selector& s = code.s;
  VReg tables;
  if (s.body().is_constant(table)) {
    tables = code.bytes([&](u32 i) { return s.body().vector_bytes(table)[i % 16]; });
  } else if (code.width == 32 && s.fusable_load(table) != nullptr) {
    tables = code(Opcode::Broadcasti128, {s.source(table)});
  } else {
    tables = code.width == 32 ? join_halves(s, s.reg(table), s.reg(table)) : s.reg(table);
  }
  if (possible_lane_bits(s.body(), indices, 1) < 16) return code(Opcode::Pshufb, {tables, s.source(indices)});
  return code(Opcode::Pshufb, {tables, code(Opcode::Paddusb, {s.source(indices), code.repeated(kI8, 0x70)})});
}

VReg select_fused_lanes(VectorCode code, bool is_double, ValueId a, ValueId b, ValueId addend) {
  using enum Opcode;
  Selector& s = code.s;
  const auto is_read_only = [&](ValueId x) { return s.body().is_constant(x) || s.fusable_load(x) != nullptr; };
  if (is_read_only(a)) std::swap(a, b);
  // The instruction overwrites one operand: best a factor, if the addend lives on or is in memory.
  if (is_read_only(addend) && !is_read_only(a)) {
    if (s.body()[a].use_count > 1 && !is_read_only(b)) std::swap(a, b);
    return code(is_double ? Fmadd213pd : Fmadd213ps, {s.reg(a), s.reg(b), s.source(addend)});
  }
  return code(is_double ? Fmadd231pd : Fmadd231ps, {s.reg(addend), s.reg(a), s.source(b)});
}

VReg select_float_lanes(VectorCode code, const Instr& instr) {
  using enum Opcode;
  Selector& s = code.s;
  const ValueId a = instr.inline_operands[0];
  const ValueId b = instr.inline_operands[1];
  const bool is_double = lane_type(s.type_of(a)) == kF64;
  const auto compare = [&](FloatPredicate predicate) {
    return code(is_double ? Cmppd : Cmpps, {s.reg(a), s.source(b), imm(predicate)});
  };
  // Bit 3 keeps the inexact flag quiet.
  const auto round = [&](u8 mode) { return code(is_double ? Roundpd : Roundps, {s.source(a), imm(8 | mode)}); };
  switch (instr.op) {
    case Op::VFEq: return compare(kFloatEqual);
    case Op::VFNe: return compare(kFloatUnequal);
    case Op::VFLt: return compare(kFloatLess);
    case Op::VFLe: return compare(kFloatAtMost);
    // The instructions give their second operand on a tie or a NaN.
    case Op::VFMin: return code(is_double ? Minpd : Minps, {s.reg(b), s.source(a)});
    case Op::VFMax: return code(is_double ? Maxpd : Maxps, {s.reg(b), s.source(a)});
    case Op::VFRoundEven: return round(0);
    case Op::VFFloor: return round(1);
    case Op::VFCeil: return round(2);
    case Op::VFTrunc: return round(3);
    case Op::VFFma: return select_fused_lanes(code, is_double, a, b, instr.inline_operands[2]);
    default: no_arm(instr);
  }
}

VReg select_vector_result(VectorCode code, const Instr& instr) {
  using enum Opcode;
  Selector& s = code.s;
  const Op op = instr.op;
  const ValueId a = instr.inline_operands[0];
  const ValueId b = instr.inline_operands[1];
  const TypeId lane = lane_type(s.type_of(a));
  switch (op) {
    case Op::VSplat: return splat(code, lane, a);
    case Op::VInsert: return select_insert(s, instr);
    case Op::VShuffle: return select_shuffle(s, instr);
    case Op::VMaskBits: return select_mask_bits(s, a);
    case Op::VSelect: return select_blend(code, a, b, instr.inline_operands[2]);
    case Op::VLookup: return select_lookup(code, a, b);
    case Op::VShl:
    case Op::VShrS:
    case Op::VShrU: return shift_lanes(code, op, lane, s.reg(a), b);
    case Op::VShlLanes:
    case Op::VShrSLanes:
    case Op::VShrULanes: return select_lane_shifts(code, op, a, b);
    case Op::VLtS: return code(for_lane({Pcmpgtb, Pcmpgtw, Pcmpgtd, Pcmpgtq}, lane), {s.reg(b), s.source(a)});
    case Op::VAbs:
    case Op::VFSqrt: return code(lane_opcode(op, lane), {s.source(a)});
    case Op::VF16ToF32: return select_vector_conversion(s, instr);
    default: break;
  }
  if (op_info(op).relation != Relation::Any) return select_vector_conversion(s, instr);
  if (op == Op::VMul || lane_opcode(op, lane) != kNoOpcode) return select_lane_pairs(code, op, a, b);
  return select_float_lanes(code, instr);
}

}  // namespace

void select_vector(Selector& s, const Instr& instr) {
  if (instr.op == Op::VExtract) return select_extract(s, instr);
  s.bind(instr.result, select_vector_result({s, size_of(instr.type)}, instr));
}

}  // namespace nx::x86
