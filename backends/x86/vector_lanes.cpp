// backends/x86/vector_lanes.cpp: moves between vectors and single lanes.
#include <algorithm>

#include "backends/x86/assembler.h"
#include "backends/x86/vector_code.h"

namespace nx::x86 {
namespace {

// A scalar in the first lane. Above an integer of 4 or 8 bytes, or a load of that size, all is zero.
VReg in_first_lane(Selector& s, ValueId scalar) {
  const u32 size = size_of(s.type_of(scalar));
  const VectorCode code{s, 16};
  if (size >= 4 && s.fusable_load(scalar) != nullptr) return code(vector_load(size), {s.source(scalar)});
  if (is_float(s.type_of(scalar))) return s.reg(scalar);
  return code(size == 8 ? Opcode::Movq : Opcode::Movd, {in(s.reg(scalar), std::max(size, 4U))});
}

// Spreads the first lane over 16 bytes.
VReg spread_first_lane(VectorCode code, u32 lane_bytes, VReg x) {
  using enum Opcode;
  if (lane_bytes == 1) x = code(Punpcklbw, {in(x), in(x)});
  if (lane_bytes <= 2) x = code(Pshuflw, {in(x), imm(0)});
  return code(Pshufd, {in(x), lane_bytes == 8 ? picks(0, 1, 0, 1) : imm(0)});
}

VReg insert_lane(Selector& s, VReg x, ValueId scalar, u32 number) {
  using enum Opcode;
  const VectorCode code{s, 16};
  const TypeId lane = s.type_of(scalar);
  const u32 size = size_of(lane);
  if (is_integer(lane) && (size == 2 || s.has(Feature::Sse41))) {
    const Operand value = size >= 4 ? s.source(scalar) : in(s.reg(scalar), 4);
    return code(for_lane({Pinsrb, Pinsrw, Pinsrd, Pinsrq}, lane), {x, value, imm(number)});
  }
  const VReg first = in_first_lane(s, scalar);
  if (size == 8 && number == 1) return code(Punpcklqdq, {x, in(first)});
  if (size == 8) return code(Shufps, {in(first), x, picks(0, 1, 2, 3)});
  if (s.has(Feature::Sse41)) return code(Insertps, {x, in(first), imm(number << 4)});
  const VReg everywhere = spread_first_lane(code, size, first);
  return blend_bits(code, code.bytes([&](u32 i) { return i / size == number ? 0xFF : 0; }), everywhere, x);
}

void expand_first_lane(Assembler& as, std::span<const Arg> args, i64 /*immediate*/) {
  if (!args[0].same_register(args[1])) as.move(args[0].sized(16), args[1]);
}

// Moves the lanes from `bytes` on to the front.
VReg shift_down(VectorCode code, VReg x, u32 bytes) {
  if (bytes == 0) return x;
  if (bytes % 4 == 0) return code(Opcode::Pshufd, {x, picks(bytes / 4, (bytes / 4 + 1) % 4, 2, 3)});
  return code(Opcode::Psrldq, {x, imm(bytes)});
}

}  // namespace

bool is_zero_vector(const Body& body, ValueId value) {
  if (!body.is_constant(value)) return false;
  const std::span<const u8> data = body.vector_bytes(value);
  return std::all_of(data.begin(), data.end(), [](u8 byte) { return byte == 0; });
}

VReg splat(VectorCode code, TypeId lane, ValueId scalar) {
  Selector& s = code.s;
  if (s.body().is_constant(scalar)) return code.repeated(lane, s.body()[scalar].bits);
  if (!s.has(Feature::Avx2)) return spread_first_lane(code, size_of(lane), in_first_lane(s, scalar));
  const Operand source = s.fusable_load(scalar) != nullptr ? s.source(scalar) : in(in_first_lane(s, scalar));
  return code(for_lane(kBroadcasts, lane), {source});
}

VReg upper_half(Selector& s, VReg x) { return s.vector(Opcode::Extracti128, 32, {x, imm(1)}); }

VReg join_halves(Selector& s, VReg lower, const Operand& upper) {
  return s.vector(Opcode::Inserti128, 32, {in(lower), upper, imm(1)});
}

VReg fold_lanes(VectorCode code, Op op, TypeId lane, VReg x) {
  const VectorCode half = code.narrow();
  const Opcode opcode = lane_opcode(op, lane);
  if (code.width == 32) x = half(opcode, {x, upper_half(code.s, x)});
  for (u32 bytes = 8; bytes >= size_of(lane); bytes /= 2) x = half(opcode, {x, shift_down(half, x, bytes)});
  return x;
}

VReg extract_integer(Selector& s, TypeId lane, VReg x, u32 number) {
  using enum Opcode;
  const VectorCode code{s, 16};
  const u32 size = size_of(lane);
  if (number > 0 && (size == 2 || s.has(Feature::Sse41))) {
    return code(for_lane({Pextrb, Pextrw, Pextrd, Pextrq}, lane), {x, imm(number)});
  }
  return code(size == 8 ? MovqOut : MovdOut, {shift_down(code, x, number * size)});
}

void define_float(Selector& s, ValueId result, VReg x) {
  s.sequence(expand_first_lane, {operands::hinted(s.reg(result), 1), operands::use(x)});
}

// Legalisation turns a load of a few lanes into a scalar load that is inserted in a vector.
Operand first_bytes(Selector& s, ValueId vector, u32 count) {
  const Instr* cast = s.match(vector, Op::Bitcast);
  const Instr* insert = s.match(cast != nullptr ? cast->inline_operands[0] : vector, Op::VInsert);
  if (insert != nullptr && insert->imm == 0) {
    const ValueId piece = insert->inline_operands[1];
    if (size_of(s.type_of(piece)) == count && s.fusable_load(piece) != nullptr) return s.source(piece);
  }
  return s.source(vector);
}

void select_extract(Selector& s, const Instr& instr) {
  const u32 per_half = 16 / size_of(instr.type);
  const auto number = static_cast<u32>(instr.imm);
  const VReg whole = s.reg(instr.inline_operands[0]);
  const VReg half = number < per_half ? whole : upper_half(s, whole);
  if (!is_float(instr.type)) return s.bind(instr.result, extract_integer(s, instr.type, half, number % per_half));
  define_float(s, instr.result, shift_down({s, 16}, half, number % per_half * size_of(instr.type)));
}

VReg select_insert(Selector& s, const Instr& instr) {
  const ValueId vector = instr.inline_operands[0];
  const ValueId scalar = instr.inline_operands[1];
  const TypeId lane = lane_type(instr.type);
  const auto number = static_cast<u32>(instr.imm);
  if (size_of(instr.type) == 16) {
    const Instr* pair = size_of(lane) == 8 && number == 1 ? s.match(vector, Op::VSplat) : nullptr;
    if (pair != nullptr) return insert_lane(s, in_first_lane(s, pair->inline_operands[0]), scalar, 1);
    const bool clears_rest = number == 0 && is_integer(lane) && size_of(lane) >= 4 && is_zero_vector(s.body(), vector);
    return clears_rest ? in_first_lane(s, scalar) : insert_lane(s, s.reg(vector), scalar, number);
  }
  const VectorCode code{s, 32};
  const u32 per_half = 16 / size_of(lane);
  const VReg whole = s.reg(vector);
  if (size_of(lane) >= 4) {
    const u32 words = size_of(lane) / 4;
    return code(Opcode::Blendps, {whole, splat(code, lane, scalar), imm((2 * words - 1) << number * words)});
  }
  if (number >= per_half) return join_halves(s, whole, insert_lane(s, upper_half(s, whole), scalar, number - per_half));
  return code(Opcode::Blendps, {whole, in(insert_lane(s, whole, scalar, number)), imm(0x0F)});
}

VReg select_mask_bits(Selector& s, ValueId vector) {
  using enum Opcode;
  const TypeId type = s.type_of(vector);
  const VectorCode code{s, size_of(type)};
  const VReg x = s.reg(vector);
  if (lane_type(type) != kI16) return code(for_lane({Pmovmskb, kNoOpcode, Movmskps, Movmskpd}, type), {x});
  const VectorCode half = code.narrow();
  return half(Pmovmskb, {half(Packsswb, {x, code.width == 32 ? upper_half(s, x) : half.zero()})});
}

}  // namespace nx::x86
