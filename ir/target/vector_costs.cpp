#include "ir/target/vector_costs.h"

#include <algorithm>

#include "ir/op_info.h"

namespace nx {
namespace {

bool divides(Op op) { return op == Op::DivS || op == Op::DivU || op == Op::RemS || op == Op::RemU; }

// For one register, of an operation that the target selects.
u32 native_cost(const Target& target, Operation operation) {
  const TypeId lane = lane_type(operation.result);
  switch (operation.op) {
    case Op::VFDiv:
    case Op::VFSqrt:
    case Op::VDiv:
    case Op::VDivU: return scalar_cost(op_info(operation.op).lane_op, false);
    case Op::VMul: return lane == kI64 && target.arch != Arch::Riscv ? 7 : 1;
    // A WebAssembly engine has to build these from what x86-64 has.
    case Op::VFToI: return target.arch != Arch::Riscv ? 5 : 1;
    case Op::VShrS: return target.arch == Arch::Wasm && (lane == kI8 || lane == kI64) ? 6 : 1;
    case Op::VShuffle:
    case Op::VExtract:
    case Op::VInsert:
    case Op::VSplat: return 2;
    default: return 1;
  }
}

// For one register, of what legalisation puts in its place. 0 where that works lane by lane.
u32 expansion_cost(Operation operation) {
  const u32 lane = size_of(lane_type(operation.operand));
  switch (operation.op) {
    case Op::VNot:
    case Op::VNeg:
    case Op::VFNeg:
    case Op::VFAbs: return 1;
    case Op::VShlLanes:
    case Op::VShrSLanes:
    case Op::VShrULanes: return lane == 8 ? 0 : 20;
    case Op::VIToF:
    case Op::VUToF: return lane == 8 && lane_type(operation.result) == kF32 ? 0 : 6;
    case Op::VFToI:
    case Op::VFToU: return lane_type(operation.result) == kI64 ? 0 : 10;
    case Op::VFFloor:
    case Op::VFCeil:
    case Op::VFTrunc:
    case Op::VFRoundEven:
    case Op::VF16ToF32: return 10;
    case Op::VMul: return 6;
    case Op::VDiv:
    case Op::VDivU:
    case Op::VFFma: return 0;
    default: return 3;
  }
}

}  // namespace

u32 scalar_cost(Op op, bool has_constant) {
  if (divides(op)) return has_constant ? 4 : 24;
  switch (op) {
    case Op::FDiv: return 16;
    case Op::FSqrt: return 24;
    case Op::FToI:
    case Op::FToU: return 4;
    case Op::Select:
    case Op::MinS:
    case Op::MinU:
    case Op::MaxS:
    case Op::MaxU:
    case Op::Abs:
    case Op::IToF:
    case Op::UToF: return 2;
    case Op::Gep:
    case Op::Trunc:
    case Op::Br: return 0;
    default: return 1;
  }
}

u32 vector_cost(const Target& target, Operation operation, bool has_constant) {
  const u32 bytes = vector_register_bytes(target);
  const u32 registers = std::max(1U, std::max(size_of(operation.result), size_of(operation.operand)) / bytes);
  const u32 lanes = lane_count(operation.result);
  const Op lane_op = op_info(operation.op).lane_op;
  if (divides(lane_op) && has_constant) return 10 * registers;
  for (TypeId* type : {&operation.result, &operation.operand}) {
    if (size_of(*type) > bytes) *type = vector_type(lane_type(*type), bytes);
  }
  if (legality_of(target.arch).is_native(target.features, operation)) return registers * native_cost(target, operation);
  const u32 expanded = expansion_cost(operation);
  return expanded != 0 ? registers * expanded : lanes * (scalar_cost(lane_op, has_constant) + 4);
}

// Two registers at a time halve the cost of counting, and give each reduction two chains.
u32 preferred_loop_bytes(const Target& target) {
  return std::min(2 * vector_register_bytes(target), kLargestVectorBytes);
}

}  // namespace nx
