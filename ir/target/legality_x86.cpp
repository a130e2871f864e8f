// ir/target/legality_x86.cpp: what the x86-64 back end selects, from SSE2 to AVX2.
#include "ir/op_info.h"
#include "ir/target/legality.h"

namespace nx {
namespace {

bool x86_selects_conversion(FeatureSet features, Operation operation) {
  const TypeId from = lane_type(operation.operand);
  const TypeId to = lane_type(operation.result);
  switch (operation.op) {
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
    case Op::VIToF: return from == kI32;
    case Op::VFToI: return to == kI32;
    case Op::VF16ToF32: return features.has(Feature::F16c) && features.has(Feature::Avx2);
    default: return false;
  }
}

bool x86_selects_vector(FeatureSet features, Operation operation) {
  const u32 lane = size_of(lane_type(operation.operand));
  const bool has_sse41 = features.has(Feature::Sse41);
  switch (operation.op) {
    case Op::VAdd:
    case Op::VSub:
    case Op::VAnd:
    case Op::VOr:
    case Op::VXor:
    case Op::VEq:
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
    case Op::VFSqrt:
    case Op::VSplat:
    case Op::VExtract:
    case Op::VInsert:
    case Op::VSelect:
    case Op::VShuffle:
    case Op::VMaskBits:
    case Op::VDotPairs: return true;
    case Op::VMul:
    case Op::VShl:
    case Op::VShrU: return lane > 1;
    case Op::VShrS:
    case Op::VNarrowSatSS: return lane == 2 || lane == 4;
    case Op::VNarrowSatSU: return lane == 2 || (lane == 4 && has_sse41);
    case Op::VShlLanes:
    case Op::VShrULanes: return lane >= 4 && features.has(Feature::Avx2);
    case Op::VShrSLanes: return lane == 4 && features.has(Feature::Avx2);
    case Op::VMinS:
    case Op::VMaxS: return lane == 2 || (lane < 8 && has_sse41);
    case Op::VMinU:
    case Op::VMaxU: return lane == 1 || (lane < 8 && has_sse41);
    case Op::VLtS: return lane < 8 || features.has(Feature::Sse42);
    case Op::VAddSatS:
    case Op::VAddSatU:
    case Op::VSubSatS:
    case Op::VSubSatU: return lane <= 2;
    case Op::VAbs:
    case Op::VApplySign:
    case Op::VLookup:
    case Op::VDotPairsU8: return lane < 8 && features.has(Feature::Ssse3);
    case Op::VFFloor:
    case Op::VFCeil:
    case Op::VFTrunc:
    case Op::VFRoundEven: return has_sse41;
    case Op::VFFma: return features.has(Feature::Fma);
    default: return x86_selects_conversion(features, operation);
  }
}

bool x86_selects(FeatureSet features, Operation operation) {
  switch (operation.op) {
    case Op::MinS:
    case Op::MinU:
    case Op::MaxS:
    case Op::MaxU:
    case Op::Abs:
    case Op::Rotl64:
    case Op::Rotr64:
    case Op::BitReverse32:
    case Op::InverseSqrtF32:
    case Op::UToF:
    case Op::FToU:
    case Op::MemoryCopy:
    case Op::MemoryFill: return false;
    case Op::DivS:
    case Op::DivU:
    case Op::RemS:
    case Op::RemU:
    case Op::FToI: return size_of(operation.result) >= 4;
    case Op::IToF: return size_of(operation.operand) >= 4;
    case Op::Clz32:
    case Op::Ctz32: return operation.result == kI32;
    case Op::Popcnt32:
    case Op::Popcnt64: return features.has(Feature::Popcnt);
    case Op::FFloor:
    case Op::FCeil:
    case Op::FTrunc:
    case Op::FRoundEven: return features.has(Feature::Sse41);
    case Op::FFma: return features.has(Feature::Fma);
    case Op::F16ToF32:
    case Op::F32ToF16: return features.has(Feature::F16c);
    case Op::VClmulLl:
    case Op::VClmulHh:
    case Op::VClmulLh:
    case Op::VClmulHl: return size_of(operation.result) == 16 || features.has(Feature::Vpclmul);
    case Op::AesRound:
    case Op::AesLastRound: return size_of(operation.result) == 16 || features.has(Feature::Vaes);
    default: return op_info(operation.op).family != Family::Vector || x86_selects_vector(features, operation);
  }
}

}  // namespace

constinit const Legality kX86Legality{.is_native = x86_selects, .widest_unaligned_access = 32};

}  // namespace nx
