// backends/gpu/glsl/spellings.cpp: GLSL's tables for the dispatch. Every integer is a uint.
#include "backends/gpu/glsl/glsl.h"

#include "backends/gpu/text/shared_spellings.h"

namespace nx::gpu {
namespace {

// clang-format off
constexpr auto kGlslSpellings = with_shared_spellings({
    {Op::And, "$0 && $1", kBool},
    {Op::Or, "$0 || $1", kBool},
    {Op::Xor, "$0 != $1", kBool},
    {Op::Not, "!$0", kBool},
    {Op::Select, "mix($2, $1, $0)"},

    {Op::DivS, "nx_quotient($0, $1)"},
    {Op::RemS, "nx_remainder($0, $1)"},
    {Op::Neg, "-$0"},
    {Op::Shl, "$0 << ($1 & 31u)"},
    {Op::ShrS, "uint(int($0) >> ($1 & 31u))"},
    {Op::ShrU, "$0 >> ($1 & 31u)"},
    {Op::Rotl, "nx_rotate($0, $1)"},
    {Op::Rotr, "nx_rotate($0, 32u - $1)"},
    {Op::MinS, "uint(min(int($0), int($1)))"},
    {Op::MinU, "min($0, $1)"},
    {Op::MaxS, "uint(max(int($0), int($1)))"},
    {Op::MaxU, "max($0, $1)"},
    {Op::Abs, "uint(abs(int($0)))"},
    {Op::Clz32, "uint(31 - findMSB($0))"},
    {Op::Ctz32, "min(uint(findLSB($0)), 32u)"},
    {Op::Popcnt32, "uint(bitCount($0))"},
    {Op::BitReverse32, "bitfieldReverse($0)"},

    {Op::LtS, "int($0) < int($1)"},
    {Op::LeS, "int($0) <= int($1)"},
    {Op::GtS, "int($0) > int($1)"},
    {Op::GeS, "int($0) >= int($1)"},

    {Op::FAdd, "nx_add_$T($0, $1)"},
    {Op::FSub, "nx_subtract_$T($0, $1)"},
    {Op::FMul, "nx_multiply_$T($0, $1)"},
    {Op::FDiv, "nx_divide_$T($0, $1)"},
    {Op::FAbs, "abs($0)"},
    {Op::FRoundEven, "roundEven($0)", kF32},  // lavapipe gets this and `trunc` wrong for f64
    {Op::InverseSqrtF32, "inversesqrt($0)"},

    {Op::Zext, "uint($0)"},
    {Op::Bitcast, "floatBitsToUint($0)", kF32},
    {Op::Bitcast, "uintBitsToFloat($0)", kI32, kF32},
    {Op::Bitcast, "packDouble2x32(uvec2($0, $1))", kI32, kF64},
    {Op::VExtract, "unpackDouble2x32($0)[$i]", kF64},
    {Op::F32ToF64, "double($0)"},
    {Op::F64ToF32, "float($0)"},
    {Op::IToF, "$R(int($0))"},
    {Op::UToF, "nx_from_uint($0)", kI32, kF32},
    {Op::UToF, "double($0)"},
    {Op::FToI, "nx_to_int($0)", kF32, kI32},
    {Op::FToU, "nx_to_uint($0)", kF32, kI32},

    {Op::VolatileLoad, "atomicLoad($0, gl_ScopeDevice, 0, 0)"},
    {Op::VolatileStore, "atomicStore($0, $1, gl_ScopeDevice, 0, 0)"},
    {Op::GpuAtomicAdd, "atomicAdd($0, $1)"},
    {Op::GpuAtomicMinU, "atomicMin($0, $1)"},
    {Op::GpuAtomicMaxU, "atomicMax($0, $1)"},
    {Op::GpuAtomicAnd, "atomicAnd($0, $1)"},
    {Op::GpuAtomicOr, "atomicOr($0, $1)"},
    {Op::GpuAtomicXor, "atomicXor($0, $1)"},
    {Op::GpuAtomicExchange, "atomicExchange($0, $1)"},
    {Op::GpuAtomicCas, "atomicCompSwap($0, $1, $2)"},

    {Op::GpuBlockIdX, "gl_WorkGroupID.x"},
    {Op::GpuBlockIdY, "gl_WorkGroupID.y"},
    {Op::GpuBlockIdZ, "gl_WorkGroupID.z"},
    {Op::GpuNumLanes, "gl_SubgroupSize"},
    {Op::GpuLaneId, "gl_SubgroupInvocationID"},
    {Op::GpuMatchAny, "nx_match_any($0, $1, $iu)"},
    {Op::GpuSyncLane, "subgroupBarrier()"},
    {Op::SubgroupAdd, "subgroupAdd($0)"},
    {Op::SubgroupBallot, "subgroupBallot($0)[$i]"},
    {Op::SubgroupAll, "subgroupAll($0)"},
    {Op::SubgroupAny, "subgroupAny($0)"},
    {Op::SubgroupShuffle, "subgroupShuffle($0, $1)"},
    {Op::GpuMayGoOn, "!$0 || nx_trap_record[0] == 0u"},
    {Op::GpuSyncThreads, "nx_sync_threads()"},
    {Op::WorkgroupBarrier, "barrier()"},
    {Op::StorageBarrier, "nx_sync_threads()"},

    {Op::GpuAtan2, "atan($0, $1)"},
    {Op::GpuLog10, "log2($0) * 0.30103"},
});

constexpr Op kGlslArms[] = {Op::Gep, Op::GpuAtomicMinS, Op::GpuAtomicMaxS};

constexpr Op kGlslComposed[] = {Op::RemS, Op::Rotl, Op::Rotr, Op::GpuAtomicMinS, Op::GpuAtomicMaxS, Op::GpuMatchAny,
                                Op::GpuLog10};

// `precise` keeps a driver from fusing or reordering float operations.
constexpr Polyfill kGlslPolyfills[] = {
    {"nx_add_float", "float nx_add_float(float a, float b) { precise float x = a + b; return x; }"},
    {"nx_subtract_float", "float nx_subtract_float(float a, float b) { precise float x = a - b; return x; }"},
    {"nx_multiply_float", "float nx_multiply_float(float a, float b) { precise float x = a * b; return x; }"},
    {"nx_divide_float", "float nx_divide_float(float a, float b) { precise float x = a / b; return x; }"},
    {"nx_add_double", "double nx_add_double(double a, double b) { precise double x = a + b; return x; }"},
    {"nx_subtract_double", "double nx_subtract_double(double a, double b) { precise double x = a - b; return x; }"},
    {"nx_multiply_double", "double nx_multiply_double(double a, double b) { precise double x = a * b; return x; }"},
    {"nx_divide_double", "double nx_divide_double(double a, double b) { precise double x = a / b; return x; }"},
    {"nx_quotient", R"(uint nx_quotient(uint a, uint b) {
  return b == ~0u ? -a : uint(int(a) / (b == ~0u ? 1 : int(b)));
})"},
    {"nx_remainder", "// `%` is undefined for negative numbers.\n"
                     "uint nx_remainder(uint a, uint b) { return a - nx_quotient(a, b) * b; }"},
    {"nx_rotate", "uint nx_rotate(uint x, uint left) { return (x << (left & 31u)) | (x >> (-left & 31u)); }"},
    {"nx_from_uint", "// Some drivers round twice from 2^31 on.\n"
                     "float nx_from_uint(uint x) { return nx_add_float(float(x & 0xffff0000u), float(x & 0xffffu)); }"},
    {"nx_to_int", R"(uint nx_to_int(float x) {
  uint magnitude = floatBitsToUint(x) & 0x7fffffffu;
  if (magnitude < 0x4f000000u) return uint(int(x));
  return magnitude > 0x7f800000u ? 0u : 0x7fffffffu + (floatBitsToUint(x) >> 31u);
})"},
    {"nx_to_uint", R"(uint nx_to_uint(float x) {
  uint bits = floatBitsToUint(x);
  return bits < 0x4f800000u ? uint(x) : bits > 0x7f800000u ? 0u : ~0u;
})"},
    {"nx_match_any", R"(uint nx_match_any(uint lanes, uint value, uint word) {
  for (uint bit = 0u; bit < 32u; bit++) {
    uint own = (value >> bit) & 1u;
    lanes &= subgroupBallot(own != 0u)[word] ^ (own - 1u);
  }
  return lanes;
})"},
    {"nx_sync_threads", "void nx_sync_threads() {\n  memoryBarrierBuffer();\n  barrier();\n}"},
    {"nx_trap", R"(layout(set = 0, binding = 1, std430) volatile buffer nx_binding1 { uint nx_trap_record[]; };

void nx_trap(uint site, uvec3 block) {
  nx_trap_record[1] = site;
  nx_trap_record[2] = gl_LocalInvocationIndex;
  for (int axis = 0; axis < 3; axis++) nx_trap_record[3 + axis] = block[axis];
})"},
};
// clang-format on

}  // namespace

const Language kGlsl{.name = "GLSL",
                     .has_f64 = true,
                     .spellings = kGlslSpellings,
                     .arms = kGlslArms,
                     .composed = kGlslComposed,
                     .polyfills = kGlslPolyfills};

}  // namespace nx::gpu
