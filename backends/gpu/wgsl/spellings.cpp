// backends/gpu/wgsl/spellings.cpp: WGSL's tables for the dispatch. Every integer is a u32.
#include "backends/gpu/wgsl/wgsl.h"

#include "backends/gpu/text/shared_spellings.h"

namespace nx::gpu {
namespace {

// clang-format off
constexpr auto kWgslSpellings = with_shared_spellings({
    {Op::DivS, "u32(i32($0) / i32($1))"},
    {Op::RemS, "nx_remainder($0, $1)"},
    {Op::Neg, "0u - $0"},
    {Op::Xor, "$0 != $1", kBool},
    {Op::Not, "!$0", kBool},
    {Op::Shl, "$0 << $1"},
    {Op::ShrS, "u32(i32($0) >> $1)"},
    {Op::ShrU, "$0 >> $1"},
    {Op::Rotl, "nx_rotate($0, $1)"},
    {Op::Rotr, "nx_rotate($0, (32u - $1) & 31u)"},
    {Op::MinS, "u32(min(i32($0), i32($1)))"},
    {Op::MinU, "min($0, $1)"},
    {Op::MaxS, "u32(max(i32($0), i32($1)))"},
    {Op::MaxU, "max($0, $1)"},
    {Op::Abs, "u32(abs(i32($0)))"},
    {Op::Select, "select($2, $1, $0)"},
    {Op::Clz32, "countLeadingZeros($0)"},
    {Op::Ctz32, "countTrailingZeros($0)"},
    {Op::Popcnt32, "countOneBits($0)"},
    {Op::BitReverse32, "reverseBits($0)"},

    {Op::LtS, "i32($0) < i32($1)"},
    {Op::LeS, "i32($0) <= i32($1)"},
    {Op::GtS, "i32($0) > i32($1)"},
    {Op::GeS, "i32($0) >= i32($1)"},
    {Op::FNe, "!($0 == $1)"},

    {Op::FMin, "nx_min($0, $1)"},
    {Op::FMax, "nx_max($0, $1)"},
    {Op::FAbs, "abs($0)"},
    {Op::FRoundEven, "round($0)"},
    {Op::InverseSqrtF32, "inverseSqrt($0)"},

    {Op::Zext, "u32($0)"},
    {Op::Bitcast, "bitcast<$R>($0)"},
    {Op::IToF, "f32(i32($0))"},
    {Op::UToF, "nx_from_u32($0)"},
    {Op::FToI, "nx_to_i32($0)", kF32, kI32},
    {Op::FToU, "nx_to_u32($0)", kF32, kI32},
    {Op::F16ToF32, "nx_from_half($0)"},

    {Op::VolatileLoad, "atomicLoad(&$0)"},
    {Op::VolatileStore, "atomicStore(&$0, $1)"},
    {Op::GpuAtomicAdd, "atomicAdd(&$0, $1)"},
    {Op::GpuAtomicMinU, "atomicMin(&$0, $1)"},
    {Op::GpuAtomicMaxU, "atomicMax(&$0, $1)"},
    {Op::GpuAtomicAnd, "atomicAnd(&$0, $1)"},
    {Op::GpuAtomicOr, "atomicOr(&$0, $1)"},
    {Op::GpuAtomicXor, "atomicXor(&$0, $1)"},
    {Op::GpuAtomicExchange, "atomicExchange(&$0, $1)"},

    {Op::GpuNumLanes, "nx_lanes"},
    {Op::GpuLaneId, "nx_lane"},
    {Op::GpuMatchAny, "nx_match_any($0, $1, $iu)"},
    {Op::GpuSyncLane, ""},  // WGSL has no barrier for a subgroup
    {Op::SubgroupAdd, "subgroupAdd($0)"},
    {Op::SubgroupBallot, "subgroupBallot($0)[$i]"},
    {Op::SubgroupAll, "subgroupAll($0)"},
    {Op::SubgroupAny, "subgroupAny($0)"},
    {Op::SubgroupShuffle, "subgroupShuffle($0, $1)"},
    {Op::GpuMayGoOn, "!$0 || atomicLoad(&nx_trap_record[0]) == 0u"},
    {Op::GpuSyncThreads, "nx_sync_threads()"},
    {Op::WorkgroupBarrier, "workgroupBarrier()"},
    {Op::StorageBarrier, "storageBarrier()"},

    {Op::GpuLog10, "nx_log10($0)"},
    {Op::GpuDpdx, "dpdx($0)"},
    {Op::GpuDpdy, "dpdy($0)"},
});
// clang-format on

constexpr Op kWgslArms[] = {Op::Gep,
                            Op::GpuAtomicMinS,
                            Op::GpuAtomicMaxS,
                            Op::GpuAtomicCas,
                            Op::GpuStageInput,
                            Op::GpuStageOutput,
                            Op::GpuTextureSample,
                            Op::GpuTextureSampleLevel,
                            Op::GpuTextureLoad,
                            Op::GpuTextureSize};

constexpr Op kWgslComposed[] = {Op::RemS,          Op::Rotl,          Op::Rotr,        Op::FMin,        Op::FMax,
                                Op::GpuAtomicMinS, Op::GpuAtomicMaxS, Op::GpuMatchAny, Op::GpuSyncLane, Op::GpuLog10};

constexpr Polyfill kWgslPolyfills[] = {
    {"nx_float", "fn nx_float(bits: u32) -> f32 { return bitcast<f32>(bits); }"},
    {"nx_remainder",
     "// Some drivers get `%` wrong for negative numbers.\n"
     "fn nx_remainder(a: u32, b: u32) -> u32 { return a - u32(i32(a) / i32(b)) * b; }"},
    {"nx_rotate", "fn nx_rotate(x: u32, left: u32) -> u32 { return (x << left) | (x >> (0u - left)); }"},
    {"nx_min", "fn nx_min(a: f32, b: f32) -> f32 { return select(a, b, b < a); }"},
    {"nx_max", "fn nx_max(a: f32, b: f32) -> f32 { return select(a, b, a < b); }"},
    {"nx_log10", "fn nx_log10(x: f32) -> f32 { return log2(x) * 0.30103f; }"},
    {"nx_from_u32",
     "// Some drivers round `f32(x)` twice.\n"
     "fn nx_from_u32(x: u32) -> f32 { return f32(x >> 16u) * 65536.0f + f32(x & 0xffffu); }"},
    {"nx_to_i32", R"(fn nx_to_i32(x: f32) -> u32 {
  let bits = bitcast<u32>(x);
  let magnitude = bits & 0x7fffffffu;
  let limit = select(0x7fffffffu + (bits >> 31u), 0u, magnitude > 0x7f800000u);
  return select(limit, u32(i32(x)), magnitude < 0x4f000000u);
})"},
    {"nx_to_u32", R"(fn nx_to_u32(x: f32) -> u32 {
  let bits = bitcast<u32>(x);
  return select(select(0xffffffffu, 0u, bits > 0x7f800000u), u32(x), bits < 0x4f800000u);
})"},
    {"nx_from_half", R"(// `unpack2x16float` may flush subnormals.
fn nx_from_half(bits: u32) -> f32 {
  let small = bitcast<u32>(f32(bits & 0x3ffu) * 0x1p-24f) | ((bits & 0x8000u) << 16u);
  return select(unpack2x16float(bits).x, bitcast<f32>(small), (bits & 0x7c00u) == 0u);
})"},
    {"nx_match_any", R"(fn nx_match_any(mask: u32, value: u32, word: u32) -> u32 {
  var same = mask;
  for (var bit = 0u; bit < 32u; bit++) {
    let own = (value >> bit) & 1u;
    same &= subgroupBallot(own != 0u)[word] ^ (own - 1u);
  }
  return same;
})"},
    {"nx_sync_threads", "fn nx_sync_threads() {\n  storageBarrier();\n  workgroupBarrier();\n}"},
    {"nx_any_thread", R"(var<workgroup> nx_votes: atomic<u32>;
var<workgroup> nx_verdict: u32;

fn nx_any_thread(vote: bool, index: u32) -> bool {
  if (vote) { atomicStore(&nx_votes, 1u); }
  workgroupBarrier();
  if (index == 0u) { nx_verdict = atomicExchange(&nx_votes, 0u); }
  return workgroupUniformLoad(&nx_verdict) != 0u;
})"},
    {"nx_trap", R"(@group(0) @binding(1) var<storage, read_write> nx_trap_record: array<atomic<u32>, 6>;

fn nx_trap(site: u32, index: u32, block: vec3<u32>) {
  if (atomicExchange(&nx_trap_record[0], 1u) != 0u) { return; }
  atomicStore(&nx_trap_record[1], site);
  atomicStore(&nx_trap_record[2], index);
  atomicStore(&nx_trap_record[3], block.x);
  atomicStore(&nx_trap_record[4], block.y);
  atomicStore(&nx_trap_record[5], block.z);
})"},
};

}  // namespace

const Language kWgsl{.name = "WGSL",
                     .form = Form::Words,
                     .zeroes_shared = true,
                     .has_stages = true,
                     .spellings = kWgslSpellings,
                     .arms = kWgslArms,
                     .composed = kWgslComposed,
                     .polyfills = kWgslPolyfills};

}  // namespace nx::gpu
