#include "backends/riscv/vector_code.h"

#include <bit>

namespace nx::riscv {

using enum Opcode;

void VectorCode::add(Opcode opcode, VectorNeed need, MachineOperand result, Args sources, i64 immediate, VReg old) {
  MachineInstr& instr = s.add(machine_opcode(opcode), result, sources, immediate, old);
  instr.condition = static_cast<u8>(length_ ? Fit::Partial : need.fit);
  instr.size = need.shape.lanes;
  instr.scale = need.shape.lane_bytes;
  if (length_) s.code().add_operand(operands::use(length_));
}

VReg VectorCode::op(Opcode opcode, Shape shape, Args sources, i64 immediate) {
  const bool is_bitwise = opcode == VandVv || opcode == VorVv || opcode == VxorVv;
  const VReg result = new_group(shape.bytes());
  add(opcode, {is_bitwise ? Fit::Bytes : Fit::Exact, shape}, operands::def(result), sources, immediate);
  return result;
}

VReg VectorCode::apart(Opcode opcode, Shape shape, u32 bytes, Args sources, i64 immediate) {
  const VReg result = new_group(bytes);
  add(opcode, {Fit::Exact, shape}, operands::early_def(result), sources, immediate);
  return result;
}

VReg VectorCode::update(Opcode opcode, Shape shape, VReg old, Args sources, i64 immediate) {
  const VReg result = s.code().new_vreg(s.code().vregs[old].kind);
  add(opcode, {Fit::Exact, shape}, operands::tied(result, 1), sources, immediate, old);
  return result;
}

void VectorCode::set_mask(Opcode opcode, Shape shape, Args sources, i64 immediate) {
  add(opcode, {Fit::Exact, shape}, {}, sources, immediate);
  MachineInstr& instr = s.code().instrs.back();
  instr.extra = static_cast<u16>(instr.extra << kSourceBits | kFromZero);
}

VReg VectorCode::load(Shape shape, const Address& from) {
  const VReg pointer = s.materialize(from);
  const VReg result = new_group(shape.bytes());
  add(variant(Vle8, static_cast<u32>(std::countr_zero(shape.lane_bytes))), {Fit::Access, shape}, operands::def(result),
      {pointer});
  return result;
}

void VectorCode::store(Shape shape, VReg value, const Address& to) {
  add(variant(Vse8, static_cast<u32>(std::countr_zero(shape.lane_bytes))), {Fit::Access, shape}, {},
      {value, s.materialize(to)});
}

VReg VectorCode::first_lane(TypeId lane, VReg vector) {
  const VReg result = s.code().new_vreg(register_kind(lane));
  const Shape shape = shape_of(vector_type(lane, kVectorRegisterBytes));
  add(is_float(lane) ? VfmvFs : VmvXs, {Fit::LaneSize, shape}, operands::def(result), {vector});
  return result;
}

VReg VectorCode::slide_down(Shape shape, VReg vector, u32 lanes) {
  if (lanes == 0) return vector;
  if (immediate_range(VslidedownVi).holds(lanes)) return op(VslidedownVi, shape, {vector}, lanes);
  return op(VslidedownVx, shape, {vector, s.integer(lanes)});
}

VReg VectorCode::resize(VReg vector, u32 bytes) {
  const RegKind old_kind = s.code().vregs[vector].kind;
  if (old_kind == group_kind(bytes)) return vector;
  const u32 units = std::min(old_kind.units(), group_kind(bytes).units());
  const VReg result = new_group(bytes);
  add(variant(Vmv1r, static_cast<u32>(std::countr_zero(units))), {Fit::Valid, {2, 8}}, operands::def(result), {vector});
  return result;
}

VReg VectorCode::join(Shape half, VReg low, VReg high) {
  const Shape whole = half.with_lanes(2U * half.lanes);
  const VReg start = resize(low, whole.bytes());
  const VReg rest = resize(high, whole.bytes());
  if (immediate_range(VslideupVi).holds(half.lanes)) return update(VslideupVi, whole, start, {rest}, half.lanes);
  return update(VslideupVx, whole, start, {rest, s.integer(half.lanes)});
}

VReg VectorCode::narrow(Shape shape, VReg wide, u32 shift) {
  if (immediate_range(VnsrlVi).holds(shift)) return apart(VnsrlVi, shape, shape.bytes(), {wide}, shift);
  return apart(VnsrlVx, shape, shape.bytes(), {wide, s.integer(shift)});
}

VReg VectorCode::combine_pairs(Opcode combine, Shape shape, VReg lanes) {
  return op(combine, shape, {narrow(shape, lanes), narrow(shape, lanes, 8U * shape.lane_bytes)});
}

VReg VectorCode::dot_pairs(Shape shape, VReg a, VReg b) {
  const Shape halves{static_cast<u8>(2 * shape.lanes), static_cast<u8>(shape.lane_bytes / 2)};
  return combine_pairs(VaddVv, shape, apart(VwmulVv, halves, 2 * shape.bytes(), {a, b}));
}

VReg VectorCode::reduce(Opcode reduction, Shape shape, VReg vector) {
  const bool widens = reduction == Vwredsum;
  VReg start = vector;
  if (widens) {
    start = shape.bytes() <= kLargestVectorBytes ? zero(shape.bytes()) : op(VmvVi, shape, {});
  } else if (reduction == Vredsum) {
    start = apart(VmvSx, shape, kVectorRegisterBytes, {{}});
  }
  const VReg result = apart(reduction, shape, kVectorRegisterBytes, {vector, start});
  return first_lane(integer_type(widens ? 2U * shape.lane_bytes : shape.lane_bytes), result);
}

// `vfmin` and `vfmax` treat NaN and the zeros differently.
VReg VectorCode::float_extreme(Op op, Shape shape, VReg a, VReg b) {
  set_mask(VmfltVv, shape, {op == Op::VFMin ? b : a, op == Op::VFMin ? a : b});
  return this->op(VmergeVv, shape, {a, b});
}

// The shape stays as it is, which saves setting it for each step. The upper lanes compute nothing of use.
VReg VectorCode::fold(Op combine, Shape shape, VReg vector, u32 lanes) {
  for (u32 half = lanes / 2; half > 0; half /= 2) {
    const VReg upper = slide_down(shape, vector, half);
    vector = combine == Op::VFAdd ? op(VfaddVv, shape, {vector, upper}) : float_extreme(combine, shape, vector, upper);
  }
  return first_lane(shape.lane_bytes == 4 ? kF32 : kF64, vector);
}

}  // namespace nx::riscv
