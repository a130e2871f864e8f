// ir/target/legality_wasm.cpp: what the WebAssembly back end selects.
#include "ir/op_info.h"
#include "ir/target/legality.h"

namespace nx {
namespace {

bool wasm_selects_vector(Operation operation) {
  const TypeId from = lane_type(operation.operand);
  const TypeId to = lane_type(operation.result);
  switch (operation.op) {
    case Op::VAdd:
    case Op::VSub:
    case Op::VNeg:
    case Op::VAbs:
    case Op::VAnd:
    case Op::VOr:
    case Op::VXor:
    case Op::VNot:
    case Op::VShl:
    case Op::VShrS:
    case Op::VShrU:
    case Op::VEq:
    case Op::VNe:
    case Op::VLtS:
    case Op::VLeS:
    case Op::VFEq:
    case Op::VFNe:
    case Op::VFLt:
    case Op::VFLe:
    case Op::VFAdd:
    case Op::VFSub:
    case Op::VFMul:
    case Op::VFDiv:
    case Op::VFMin:
    case Op::VFMax:
    case Op::VFNeg:
    case Op::VFAbs:
    case Op::VFSqrt:
    case Op::VFFloor:
    case Op::VFCeil:
    case Op::VFTrunc:
    case Op::VFRoundEven:
    case Op::VSplat:
    case Op::VExtract:
    case Op::VInsert:
    case Op::VSelect:
    case Op::VShuffle:
    case Op::VLookup:
    case Op::VMaskBits:
    case Op::VDotPairs:
    case Op::VSext:
    case Op::VZext:
    case Op::VSextLow:
    case Op::VZextLow:
    case Op::VIToFLow:
    case Op::VF32ToF64Low:
    case Op::VF64ToF32Pair:
    case Op::VFToIPair:
    case Op::VF32ToF64:
    case Op::VF64ToF32: return true;
    case Op::VMul: return from != kI8;
    case Op::VLtU:
    case Op::VLeU:
    case Op::VMinS:
    case Op::VMinU:
    case Op::VMaxS:
    case Op::VMaxU:
    case Op::VNarrowSatSS:
    case Op::VNarrowSatSU: return from != kI64;
    case Op::VAddSatS:
    case Op::VAddSatU:
    case Op::VSubSatS:
    case Op::VSubSatU: return size_of(from) <= 2;
    case Op::VIToF: return from == kI32;
    case Op::VFToI: return to == kI32;
    case Op::VUToF: return from == kI32 && to == kF32;
    case Op::VFToU: return from == kF32 && to == kI32;
    default: return false;
  }
}

bool wasm_selects(FeatureSet /*features*/, Operation operation) {
  switch (operation.op) {
    case Op::MinS:
    case Op::MinU:
    case Op::MaxS:
    case Op::MaxU:
    case Op::Abs:
    case Op::Bswap64:
    case Op::BitReverse32:
    case Op::UMulHi:
    case Op::SMulHi:
    case Op::AdcAcc:
    case Op::Mul256Wide:
    case Op::FMin:
    case Op::FMax:
    case Op::FFma:
    case Op::InverseSqrtF32:
    case Op::F16ToF32:
    case Op::F32ToF16: return false;
    case Op::DivS:
    case Op::RemS:
    case Op::Rotl:
    case Op::Rotr:
    case Op::FToI:
    case Op::FToU: return size_of(operation.result) >= 4;
    case Op::Clz32:
    case Op::Ctz32: return operation.result == kI32;
    default: return op_info(operation.op).family != Family::Vector || wasm_selects_vector(operation);
  }
}

}  // namespace

constinit const Legality kWasmLegality{.is_native = wasm_selects, .widest_unaligned_access = 16};

}  // namespace nx
