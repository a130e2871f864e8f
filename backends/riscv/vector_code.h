// backends/riscv/vector_code.h: vector instructions for the arms. Each is given the shape that it runs under.
#pragma once

#include "backends/riscv/selector.h"

namespace nx::riscv {

class VectorCode {
 public:
  // With a `length`, only so many lanes are computed.
  explicit VectorCode(Selector& selector, VReg length = {}) : s(selector), length_(length) {}

  // The result fills the shape.
  VReg op(Opcode opcode, Shape shape, Args sources, i64 immediate = 0);
  // The result has `bytes`, and overlaps no source: for widening, narrowing and gathering.
  VReg apart(Opcode opcode, Shape shape, u32 bytes, Args sources, i64 immediate = 0);
  // The result starts as `old`.
  VReg update(Opcode opcode, Shape shape, VReg old, Args sources, i64 immediate = 0);
  // The result goes to v0.
  void set_mask(Opcode opcode, Shape shape, Args sources, i64 immediate = 0);

  VReg load(Shape shape, const Address& from);
  void store(Shape shape, VReg value, const Address& to);

  VReg zero(u32 bytes) { return s.constant(vector_type(kI8, std::max(bytes, kVectorRegisterBytes)), 0); }
  // Lane 0; an integer is sign-extended.
  VReg first_lane(TypeId lane, VReg vector);
  VReg slide_down(Shape shape, VReg vector, u32 lanes);
  // The same low bytes in a group of another size.
  VReg resize(VReg vector, u32 bytes);
  // `low` and `high` each have the shape `half`.
  VReg join(Shape half, VReg low, VReg high);
  // Each lane's low bits, after a shift right. `shape` is the result's.
  VReg narrow(Shape shape, VReg wide, u32 shift = 0);
  // Combines each even lane with the odd one after it. `shape` is the result's.
  VReg combine_pairs(Opcode combine, Shape shape, VReg lanes);
  VReg dot_pairs(Shape shape, VReg a, VReg b);
  // Lane 0 of the result of a reduction. A widening one gives twice the shape's lane size.
  VReg reduce(Opcode reduction, Shape shape, VReg vector);
  // Of the first `lanes` float lanes, in the order of the IR's fold. `combine` is VFAdd, VFMin or VFMax.
  VReg fold(Op combine, Shape shape, VReg vector, u32 lanes);
  VReg float_extreme(Op op, Shape shape, VReg a, VReg b);

  Selector& s;

 private:
  void add(Opcode opcode, VectorNeed need, MachineOperand result, Args sources, i64 immediate = 0, VReg old = {});
  VReg new_group(u32 bytes) { return s.code().new_vreg(group_kind(bytes)); }

  VReg length_;
};

// The `.vv` form of an opcode that works lane by lane on two operands; Unimp for any other.
Opcode lane_opcode(Op op);

VReg select_vector_conversion(Selector& s, const Instr& instr);
VReg select_shuffle(Selector& s, const Instr& instr);
VReg select_lane_access(Selector& s, const Instr& instr);

}  // namespace nx::riscv
