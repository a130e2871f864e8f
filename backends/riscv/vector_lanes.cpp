// backends/riscv/vector_lanes.cpp: moves lanes: shuffles, table lookups, and single lanes.
#include "backends/riscv/vector_code.h"

namespace nx::riscv {
namespace {

using enum Opcode;

constexpr i64 kLastTableEntry = 15;

using LaneList = std::span<const u8>;

bool is_progression(LaneList lanes, u32 step) {
  for (u32 i = 0; i < lanes.size(); ++i) {
    if (lanes[i] != lanes[0] + i * step) return false;
  }
  return true;
}

// Lane numbers as a constant of the shape, each less `first`.
VReg lane_numbers(Selector& s, Shape shape, LaneList lanes, u32 first = 0) {
  std::array<u8, kLargestVectorBytes> bytes{};
  for (size_t i = 0; i < lanes.size(); ++i) bytes[i * shape.lane_bytes] = static_cast<u8>(lanes[i] - first);
  return s.constant(vector_type(integer_type(shape.lane_bytes), shape.bytes()), std::span(bytes).first(shape.bytes()));
}

// `shape` holds both the source and the result. The source's lanes are numbered from `first`.
VReg pick_lanes(VectorCode& v, Shape shape, ValueId source, LaneList lanes, u32 first) {
  const VReg x = v.resize(v.s.reg(source), shape.bytes());
  const u32 start = lanes[0] - first;
  if (lanes[0] >= first && is_progression(lanes, 1)) return v.slide_down(shape, x, start);
  if (is_progression(lanes, 0) && immediate_range(VrgatherVi).holds(start)) {
    return v.apart(VrgatherVi, shape, shape.bytes(), {x}, start);
  }
  return v.apart(VrgatherVv, shape, shape.bytes(), {x, lane_numbers(v.s, shape, lanes, first)});
}

VReg select_insert(VectorCode& v, const Instr& instr) {
  Selector& s = v.s;
  const Shape shape = shape_of(instr.type);
  const VReg numbers = v.op(Vid, shape, {});
  if (immediate_range(VmseqVi).holds(instr.imm)) {
    v.set_mask(VmseqVi, shape, {numbers}, instr.imm);
  } else {
    v.set_mask(VmseqVx, shape, {numbers, s.integer(instr.imm)});
  }
  const ValueId lane = instr.inline_operands[1];
  return v.op(is_float(s.type_of(lane)) ? VfmergeVf : VmergeVx, shape,
              {s.reg(instr.inline_operands[0]), s.low_bits(lane)});
}

// Whether `vrgather` gives zero for an index depends on VLEN, so the large ones are masked.
VReg select_lookup(VectorCode& v, const Instr& instr) {
  Selector& s = v.s;
  const Shape shape = shape_of(instr.type);
  const ValueId indices = instr.inline_operands[1];
  const VReg table = v.resize(s.reg(instr.inline_operands[0]), shape.bytes());
  const VReg found = v.apart(VrgatherVv, shape, shape.bytes(), {table, s.reg(indices)});
  const Instr* masked = s.made_by(indices, Op::VAnd);
  const ValueId mask = masked != nullptr ? s.repeated_scalar(masked->inline_operands[1]) : ValueId();
  if (mask && (s.body().integer_constant(mask).value_or(-1) & ~kLastTableEntry) == 0) return found;
  v.set_mask(VmsgtuVi, shape, {s.reg(indices)}, kLastTableEntry);
  return v.op(VmergeVi, shape, {found}, 0);
}

}  // namespace

VReg select_shuffle(Selector& s, const Instr& instr) {
  VectorCode v(s);
  const ValueId a = instr.inline_operands[0];
  const ValueId b = instr.inline_operands[1];
  const Shape from = shape_of(s.type_of(a));
  const Shape to = shape_of(instr.type);
  const Shape shape = from.lanes > to.lanes ? from : to;
  std::array<u8, kLargestVectorBytes> numbers{};
  std::ranges::copy(s.body().vector_bytes(instr.inline_operands[2]), numbers.begin());
  const std::span<u8> lanes = std::span(numbers).first(to.lanes);
  if (to.lanes == 2 * from.lanes && is_progression(lanes, 1)) return v.join(from, s.reg(a), s.reg(b));
  for (u8& lane : lanes) lane %= a == b ? from.lanes : 2 * from.lanes;

  const auto from_a = static_cast<size_t>(std::ranges::count_if(lanes, [&](u8 lane) { return lane < from.lanes; }));
  VReg result = from_a == 0 ? VReg() : pick_lanes(v, shape, a, lanes, 0);
  if (from_a < lanes.size()) {
    const VReg of_b = pick_lanes(v, shape, b, lanes, from.lanes);
    if (result) v.set_mask(VmsltuVx, shape, {lane_numbers(s, shape, lanes), s.integer(from.lanes)});
    result = result ? v.op(VmergeVv, shape, {of_b, result}) : of_b;
  }
  return v.resize(result, to.bytes());
}

VReg select_lane_access(Selector& s, const Instr& instr) {
  VectorCode v(s);
  if (instr.op == Op::VInsert) return select_insert(v, instr);
  if (instr.op == Op::VLookup) return select_lookup(v, instr);
  const ValueId vector = instr.inline_operands[0];
  return v.first_lane(instr.type,
                      v.slide_down(shape_of(s.type_of(vector)), s.reg(vector), static_cast<u32>(instr.imm)));
}

}  // namespace nx::riscv
