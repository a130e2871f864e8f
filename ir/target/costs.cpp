#include "ir/target/costs.h"

#include "ir/op_info.h"

namespace nx {

u32 Costs::of(Op op) const {
  switch (op) {
    case Op::Trunc:
    case Op::PtrToInt:
    case Op::IntToPtr: return 0;
    case Op::Select: return select;
    case Op::Rotl:
    case Op::Rotr: return rotate;
    case Op::MinS:
    case Op::MinU:
    case Op::MaxS:
    case Op::MaxU:
    case Op::Abs: return extreme;
    case Op::Mul:
    case Op::UMulHi:
    case Op::SMulHi:
    case Op::FAdd:
    case Op::FSub:
    case Op::FMul:
    case Op::IToF: return multiply;
    case Op::DivS:
    case Op::DivU:
    case Op::RemS:
    case Op::RemU:
    case Op::FDiv:
    case Op::FSqrt: return divide;
    case Op::FMin:
    case Op::FMax:
    case Op::FNeg:
    case Op::FAbs:
    case Op::Sext:
    case Op::Zext:
    case Op::Bitcast:
    case Op::Gep: return 1;
    default: break;
  }
  // The rarer ones may have to be expanded.
  const OpInfo& info = op_info(op);
  return info.family == Family::Compare || (info.family == Family::Integer && info.builtin.empty()) ? 1 : divide / 2;
}

Costs costs_of(const Target& target) {
  switch (target.arch) {
    case Arch::X86: return {.has_and_not = target.features.has(Feature::Bmi), .largest_scale = 8, .loop_registers = 7};
    case Arch::Riscv: {
      const bool has_zbb = target.features.has(Feature::Zbb);
      return {.multiply = 2,
              .select = 3,
              .float_select = 5,
              .rotate = has_zbb ? 1U : 3U,
              .extreme = has_zbb ? 1U : 3U,
              .branch = 3,
              .has_and_not = has_zbb,
              .loop_registers = 16};
    }
    case Arch::Wasm: return {.loop_registers = 5};
    case Arch::Gpu: return {.multiply = 1, .float_select = 1, .extreme = 1, .branch = 8};
  }
  return {};
}

}  // namespace nx
