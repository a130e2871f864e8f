// backends/gpu/spirv/table.cpp: SPIR-V's spelling of each opcode.
#include "backends/gpu/spirv/table.h"

#include <spirv/unified1/GLSL.std.450.h>

#include "backends/gpu/spirv/spirv.h"

namespace nx::gpu {
namespace spirv {
namespace {

using enum Shape;

constexpr Spelling row(Op op, Shape shape, u32 number = 0, TypeId type = {}, TypeId result = {}) {
  return {.op = op, .type = type, .result = result, .code = code_of(shape, number)};
}

constexpr u32 kSharedMemory = spv::MemorySemanticsWorkgroupMemoryMask;
constexpr u32 kGlobalMemory = spv::MemorySemanticsUniformMemoryMask;

constexpr Spelling kSpellings[] = {
    row(Op::And, Plain, spv::OpLogicalAnd, kBool),
    row(Op::Or, Plain, spv::OpLogicalOr, kBool),
    row(Op::Xor, Plain, spv::OpLogicalNotEqual, kBool),
    row(Op::Not, Plain, spv::OpLogicalNot, kBool),
    row(Op::Eq, Plain, spv::OpLogicalEqual, kBool),
    row(Op::Ne, Plain, spv::OpLogicalNotEqual, kBool),
    row(Op::Zext, FromBool, 0, kBool),
    row(Op::Select, Plain, spv::OpSelect),

    row(Op::Add, Plain, spv::OpIAdd),
    row(Op::Sub, Plain, spv::OpISub),
    row(Op::Mul, Plain, spv::OpIMul),
    row(Op::DivS, SignedQuotient),
    row(Op::DivU, Plain, spv::OpUDiv),
    row(Op::RemS, SignedRemainder),
    row(Op::RemU, Plain, spv::OpUMod),
    row(Op::Neg, Plain, spv::OpSNegate),
    row(Op::And, Plain, spv::OpBitwiseAnd),
    row(Op::Or, Plain, spv::OpBitwiseOr),
    row(Op::Xor, Plain, spv::OpBitwiseXor),
    row(Op::Not, Plain, spv::OpNot),
    row(Op::Shl, Shift, spv::OpShiftLeftLogical),
    row(Op::ShrS, Shift, spv::OpShiftRightArithmetic),
    row(Op::ShrU, Shift, spv::OpShiftRightLogical),
    row(Op::Rotl, Rotate, spv::OpShiftLeftLogical),
    row(Op::Rotr, Rotate, spv::OpShiftRightLogical),
    row(Op::MinS, Math, GLSLstd450SMin),
    row(Op::MinU, Math, GLSLstd450UMin),
    row(Op::MaxS, Math, GLSLstd450SMax),
    row(Op::MaxU, Math, GLSLstd450UMax),
    row(Op::Abs, Math, GLSLstd450SAbs),
    row(Op::Clz32, LeadingZeros),
    row(Op::Ctz32, TrailingZeros),
    row(Op::Popcnt32, Plain, spv::OpBitCount),
    row(Op::BitReverse32, Plain, spv::OpBitReverse),

    row(Op::Eq, Plain, spv::OpIEqual),
    row(Op::Ne, Plain, spv::OpINotEqual),
    row(Op::LtS, Plain, spv::OpSLessThan),
    row(Op::LeS, Plain, spv::OpSLessThanEqual),
    row(Op::GtS, Plain, spv::OpSGreaterThan),
    row(Op::GeS, Plain, spv::OpSGreaterThanEqual),
    row(Op::LtU, Plain, spv::OpULessThan),
    row(Op::LeU, Plain, spv::OpULessThanEqual),
    row(Op::GtU, Plain, spv::OpUGreaterThan),
    row(Op::GeU, Plain, spv::OpUGreaterThanEqual),
    row(Op::FEq, Plain, spv::OpFOrdEqual),
    row(Op::FNe, Plain, spv::OpFUnordNotEqual),
    row(Op::FLt, Plain, spv::OpFOrdLessThan),
    row(Op::FLe, Plain, spv::OpFOrdLessThanEqual),

    row(Op::FAdd, Rounded, spv::OpFAdd),
    row(Op::FSub, Rounded, spv::OpFSub),
    row(Op::FMul, Rounded, spv::OpFMul),
    row(Op::FDiv, Rounded, spv::OpFDiv),
    row(Op::FNeg, Plain, spv::OpFNegate),
    row(Op::FAbs, Math, GLSLstd450FAbs),
    row(Op::FSqrt, Math, GLSLstd450Sqrt),
    row(Op::FFloor, Math, GLSLstd450Floor),
    row(Op::FCeil, Math, GLSLstd450Ceil),
    // Lavapipe gets these two wrong for f64.
    row(Op::FTrunc, Math, GLSLstd450Trunc, kF32),
    row(Op::FRoundEven, Math, GLSLstd450RoundEven, kF32),
    row(Op::FmaF32, Math, GLSLstd450Fma),
    row(Op::InverseSqrtF32, Math, GLSLstd450InverseSqrt),

    row(Op::Bitcast, FromWords, 0, kI32, kF64),
    row(Op::Bitcast, Plain, spv::OpBitcast),
    row(Op::VExtract, WordOfDouble, 0, kF64),
    row(Op::F32ToF64, Plain, spv::OpFConvert),
    row(Op::F64ToF32, Plain, spv::OpFConvert),
    row(Op::IToF, Plain, spv::OpConvertSToF),
    row(Op::UToF, FromUnsigned, 0, kI32, kF32),
    row(Op::UToF, Plain, spv::OpConvertUToF),
    row(Op::FToI, Saturating, spv::OpConvertFToS, kF32, kI32),
    row(Op::FToU, Saturating, spv::OpConvertFToU, kF32, kI32),

    row(Op::Load, Plain, spv::OpLoad),
    row(Op::Store, Plain, spv::OpStore),
    row(Op::VolatileLoad, Atomic, spv::OpAtomicLoad),
    row(Op::VolatileStore, Atomic, spv::OpAtomicStore),
    row(Op::GpuAtomicAdd, Atomic, spv::OpAtomicIAdd),
    row(Op::GpuAtomicMinS, Atomic, spv::OpAtomicSMin),
    row(Op::GpuAtomicMinU, Atomic, spv::OpAtomicUMin),
    row(Op::GpuAtomicMaxS, Atomic, spv::OpAtomicSMax),
    row(Op::GpuAtomicMaxU, Atomic, spv::OpAtomicUMax),
    row(Op::GpuAtomicAnd, Atomic, spv::OpAtomicAnd),
    row(Op::GpuAtomicOr, Atomic, spv::OpAtomicOr),
    row(Op::GpuAtomicXor, Atomic, spv::OpAtomicXor),
    row(Op::GpuAtomicExchange, Atomic, spv::OpAtomicExchange),
    row(Op::GpuAtomicCas, Atomic, spv::OpAtomicCompareExchange),

    row(Op::SubgroupAll, Vote, spv::OpGroupNonUniformAll),
    row(Op::SubgroupAny, Vote, spv::OpGroupNonUniformAny),
    row(Op::SubgroupAdd, Sum, spv::OpGroupNonUniformIAdd, kI32),
    row(Op::SubgroupAdd, Sum, spv::OpGroupNonUniformFAdd),
    row(Op::SubgroupShuffle, Shuffle, spv::OpGroupNonUniformShuffle),
    row(Op::SubgroupBallot, Ballot),
    row(Op::GpuMatchAny, Match),
    row(Op::GpuSyncLane, LaneBarrier),
    row(Op::GpuSyncThreads, Barrier, kSharedMemory | kGlobalMemory),
    row(Op::WorkgroupBarrier, Barrier, kSharedMemory),
    row(Op::StorageBarrier, Barrier, kGlobalMemory),

    row(Op::GpuSin, Math, GLSLstd450Sin),
    row(Op::GpuCos, Math, GLSLstd450Cos),
    row(Op::GpuTan, Math, GLSLstd450Tan),
    row(Op::GpuAsin, Math, GLSLstd450Asin),
    row(Op::GpuAcos, Math, GLSLstd450Acos),
    row(Op::GpuAtan, Math, GLSLstd450Atan),
    row(Op::GpuAtan2, Math, GLSLstd450Atan2),
    row(Op::GpuSinh, Math, GLSLstd450Sinh),
    row(Op::GpuCosh, Math, GLSLstd450Cosh),
    row(Op::GpuTanh, Math, GLSLstd450Tanh),
    row(Op::GpuExp, Math, GLSLstd450Exp),
    row(Op::GpuExp2, Math, GLSLstd450Exp2),
    row(Op::GpuLog, Math, GLSLstd450Log),
    row(Op::GpuLog2, Math, GLSLstd450Log2),
    row(Op::GpuLog10, Log10),
    row(Op::GpuPow, Math, GLSLstd450Pow),
    row(Op::GpuDpdx, Plain, spv::OpDPdx),
    row(Op::GpuDpdy, Plain, spv::OpDPdy),
};

constexpr Op kArms[] = {Op::Gep,
                        Op::Check,
                        Op::GpuMayGoOn,
                        Op::GpuBlockIdX,
                        Op::GpuBlockIdY,
                        Op::GpuBlockIdZ,
                        Op::GpuThreadIdX,
                        Op::GpuThreadIdY,
                        Op::GpuThreadIdZ,
                        Op::GpuLaneId,
                        Op::GpuNumLanes,
                        Op::GpuStageInput,
                        Op::GpuStageOutput,
                        Op::GpuTextureSample,
                        Op::GpuTextureSampleLevel,
                        Op::GpuTextureLoad,
                        Op::GpuTextureSize};

constexpr Op kComposed[] = {Op::RemS, Op::Rotl, Op::Rotr, Op::GpuMatchAny, Op::GpuLog10};

}  // namespace
}  // namespace spirv

const Language kSpirv{.name = "SPIR-V",
                      .has_f64 = true,
                      .has_stages = true,
                      .spellings = spirv::kSpellings,
                      .arms = spirv::kArms,
                      .composed = spirv::kComposed};

}  // namespace nx::gpu
