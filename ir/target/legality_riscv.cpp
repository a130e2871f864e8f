// ir/target/legality_riscv.cpp: what the RISC-V back end selects, from RV64G to V and the bit extensions.
#include "ir/op_info.h"
#include "ir/target/legality.h"

namespace nx {
namespace {

bool riscv_selects(FeatureSet features, Operation operation) {
  const bool has_zbb = features.has(Feature::Zbb);
  const bool has_rotations = has_zbb || features.has(Feature::Zbkb);
  switch (operation.op) {
    case Op::Abs:
    case Op::Rotl64:
    case Op::Rotr64:
    case Op::BitReverse32:
    case Op::InverseSqrtF32:
    case Op::MemoryCopy:
    case Op::MemoryFill:
    case Op::AdcAcc:
    case Op::Mul256Wide:
    case Op::VFFloor:
    case Op::VFCeil:
    case Op::VFTrunc:
    case Op::VFRoundEven:
    case Op::VF16ToF32:
    case Op::VF64ToF32Pair:
    case Op::VFToIPair: return false;
    case Op::DivS:
    case Op::DivU:
    case Op::RemS:
    case Op::RemU:
    case Op::FToI:
    case Op::FToU: return size_of(operation.result) >= 4;
    case Op::IToF:
    case Op::UToF: return size_of(operation.operand) >= 4;
    case Op::Rotl:
    case Op::Rotr: return has_rotations && size_of(operation.result) >= 4;
    case Op::Bswap64: return has_rotations;
    case Op::MinS:
    case Op::MinU:
    case Op::MaxS:
    case Op::MaxU:
    case Op::Clz32:
    case Op::Clz64:
    case Op::Ctz64:
    case Op::Popcnt32:
    case Op::Popcnt64: return has_zbb;
    case Op::Ctz32: return has_zbb && operation.result == kI32;
    case Op::F16ToF32:
    case Op::F32ToF16: return features.has(Feature::Zfhmin);
    default: return op_info(operation.op).family != Family::Vector || features.has(Feature::RvV);
  }
}

}  // namespace

constinit const Legality kRiscvLegality{.is_native = riscv_selects, .widest_unaligned_access = 64};

}  // namespace nx
