// backends/gpu/c_family/metal.cpp: the Metal Shading Language 2.3. It has no generic pointers, so memory is words.
#include <fmt/format.h>

#include "backends/gpu/c_family/common.h"

namespace nx::gpu {
namespace {

// clang-format off
constexpr Spelling kMetalRows[] = {
    {Op::Clz32, "clz($0)"},
    {Op::Ctz32, "ctz($0)"},
    {Op::Popcnt32, "popcount($0)"},
    {Op::BitReverse32, "reverse_bits($0)"},
    {Op::FToI, "nx_to_i32($0)", kF32, kI32},
    {Op::FToU, "nx_to_u32($0)", kF32, kI32},

    {Op::VolatileLoad, "atomic_load_explicit(&$0, memory_order_relaxed)"},
    {Op::VolatileStore, "atomic_store_explicit(&$0, $1, memory_order_relaxed)"},
    {Op::GpuAtomicAdd, "atomic_fetch_add_explicit(&$0, $1, memory_order_relaxed)"},
    {Op::GpuAtomicMinS, "nx_atomic_update(&$0, $1, -1)"},
    {Op::GpuAtomicMinU, "atomic_fetch_min_explicit(&$0, $1, memory_order_relaxed)"},
    {Op::GpuAtomicMaxS, "nx_atomic_update(&$0, $1, 1)"},
    {Op::GpuAtomicMaxU, "atomic_fetch_max_explicit(&$0, $1, memory_order_relaxed)"},
    {Op::GpuAtomicAnd, "atomic_fetch_and_explicit(&$0, $1, memory_order_relaxed)"},
    {Op::GpuAtomicOr, "atomic_fetch_or_explicit(&$0, $1, memory_order_relaxed)"},
    {Op::GpuAtomicXor, "atomic_fetch_xor_explicit(&$0, $1, memory_order_relaxed)"},
    {Op::GpuAtomicExchange, "atomic_exchange_explicit(&$0, $1, memory_order_relaxed)"},
    {Op::GpuAtomicCas, "nx_atomic_swap(&$0, $1, $2)"},

    {Op::GpuNumLanes, "nx_lanes"},
    {Op::GpuLaneId, "nx_lane"},
    {Op::GpuMatchAny, "nx_match_any($0, $1, $iu)"},
    {Op::GpuSyncLane, "simdgroup_barrier(mem_flags::mem_threadgroup | mem_flags::mem_device)"},
    {Op::SubgroupAdd, "simd_sum($0)"},
    {Op::SubgroupBallot, "nx_ballot($0, $iu)"},
    {Op::SubgroupAll, "simd_all($0)"},
    {Op::SubgroupAny, "simd_any($0)"},
    {Op::SubgroupShuffle, "simd_shuffle($0, (ushort)$1)"},
    {Op::GpuMayGoOn, "!$0 || atomic_load_explicit(nx_record, memory_order_relaxed) == 0u"},
    {Op::GpuSyncThreads, "threadgroup_barrier(mem_flags::mem_threadgroup | mem_flags::mem_device)"},
    {Op::WorkgroupBarrier, "threadgroup_barrier(mem_flags::mem_threadgroup)"},
    {Op::StorageBarrier, "threadgroup_barrier(mem_flags::mem_device)"},
};
// clang-format on

constexpr Op kMetalArms[] = {Op::Gep};
constexpr Op kMetalComposed[] = {Op::Rotl, Op::Rotr, Op::GpuAtomicMinS, Op::GpuAtomicMaxS, Op::GpuMatchAny};

constexpr Polyfill kMetalPolyfills[] = {
    {"nx_as_f32", "static f32 nx_as_f32(u32 x) { return as_type<f32>(x); }"},
    {"nx_as_u32", "static u32 nx_as_u32(f32 x) { return as_type<u32>(x); }"},
    {"nx_to_i32", R"(static u32 nx_to_i32(f32 x) {
  const u32 magnitude = nx_as_u32(x) & 0x7fffffffu;
  if (magnitude < 0x4f000000u) return (u32)(i32)x;
  return magnitude > 0x7f800000u ? 0u : 0x7fffffffu + (nx_as_u32(x) >> 31);
})"},
    {"nx_to_u32", R"(static u32 nx_to_u32(f32 x) {
  if (nx_as_u32(x) < 0x4f800000u) return (u32)x;
  return nx_as_u32(x) > 0x7f800000u ? 0u : 0xffffffffu;
})"},
    {"nx_exchanged", R"(template <typename Word> static bool nx_exchanged(Word word, thread u32* old, u32 value) {
  return atomic_compare_exchange_weak_explicit(word, old, value, memory_order_relaxed, memory_order_relaxed);
})"},
    {"nx_atomic_swap", R"(template <typename Word> static u32 nx_atomic_swap(Word word, u32 expected, u32 value) {
  u32 old = expected;
  while (old == expected && !nx_exchanged(word, &old, value)) {}
  return old;
})"},
    {"nx_atomic_update", R"(template <typename Word> static u32 nx_atomic_update(Word word, u32 value, i32 direction) {
  u32 old = atomic_load_explicit(word, memory_order_relaxed);
  while ((direction < 0 ? (i32)value < (i32)old : (i32)value > (i32)old) && !nx_exchanged(word, &old, value)) {}
  return old;
})"},
    {"nx_ballot", R"(static u32 nx_ballot(bool vote, u32 word) {
  return (u32)((simd_vote::vote_t)simd_ballot(vote) >> (32u * word));
})"},
    {"nx_match_any", R"(static u32 nx_match_any(u32 same, u32 value, u32 word) {
  for (u32 bit = 0u; bit < 32u; bit++) {
    const u32 own = (value >> bit) & 1u;
    same &= nx_ballot(own != 0u, word) ^ (own - 1u);
  }
  return same;
})"},
    {"nx_any_thread", R"(static bool nx_any_thread(bool vote, u32 index, threadgroup atomic_uint* votes) {
  threadgroup_barrier(mem_flags::mem_threadgroup);
  if (index == 0u) atomic_store_explicit(votes, 0u, memory_order_relaxed);
  threadgroup_barrier(mem_flags::mem_threadgroup);
  if (vote) atomic_store_explicit(votes, 1u, memory_order_relaxed);
  threadgroup_barrier(mem_flags::mem_threadgroup);
  return atomic_load_explicit(votes, memory_order_relaxed) != 0u;
})"},
    {"nx_trap",
     R"(static void nx_trap(device atomic_uint* record, u32 site, u32 index, uint3 block, constant u32* first) {
  if (atomic_exchange_explicit(record, 1u, memory_order_relaxed) != 0u) return;
  const u32 words[5] = {site, index, block.x + first[0], block.y + first[1], block.z + first[2]};
  for (u32 i = 0u; i < 5u; i++) atomic_store_explicit(record + 1 + i, words[i], memory_order_relaxed);
})"},
};

constexpr Syntax kMetalSyntax = c_syntax("nx_any_thread({}, nx_index, &nx_votes)");

class MetalEmitter : public CEmitter {
 public:
  explicit MetalEmitter(const LinkErrors& errors) : CEmitter(metal_language(), kMetalSyntax, errors) {}

 private:
  std::string arm(const Instr& instr) override { return place(instr); }

  std::string open_kernel() override {
    std::string constants;
    std::string params;
    std::string inside = kernel().has_barrier ? "  threadgroup atomic_uint nx_votes;\n" : "";
    for (const Region& region : kernel().regions) {
      const std::string name = name_of(region);
      const char* element = region.is_atomic ? "atomic_uint" : region.is_writable ? "u32" : "const u32";
      if (region.binding == kArgumentsBinding) {
        params += fmt::format("    constant u32* {} [[buffer(0)]],\n    device atomic_uint* nx_record [[buffer(1)]],\n",
                              name);
      } else if (region.binding) {
        params += fmt::format("    device {}* {} [[buffer({})]],\n", element, name, *region.binding);
      } else if (region.space == AddressSpace::Constant) {
        constants += constant_words(region);
      } else {
        const char* space = region.space == AddressSpace::Shared ? "threadgroup " : "";
        inside += fmt::format("  {}{} {}[{}];\n", space, element, name, region.bytes / 4);
      }
    }
    if (kernel().entry.uses_subgroups)
      params += "    uint nx_lane [[thread_index_in_simdgroup]],\n    uint nx_lanes [[threads_per_simdgroup]],\n";
    return fmt::format(
        "{}// Threads per threadgroup: {}.\nkernel void {}(\n{}    uint3 nx_block [[threadgroup_position_in_grid]],\n"
        "    uint3 nx_thread [[thread_position_in_threadgroup]],\n    uint nx_index [[thread_index_in_threadgroup]]) "
        "{{\n{}",
        constants, fmt::join(source_kernel().threads, ", "), kernel().entry.name, params, inside + slice_ends());
  }

  std::string open_module(std::span<const EntryPoint> /*entries*/, std::string_view /*code*/) override {
    return "// Compile without fast math.\n#include <metal_stdlib>\n#pragma clang fp contract(off)\n\n"
           "using namespace metal;\n\ntypedef int i32;\ntypedef uint u32;\ntypedef float f32;\n\n";
  }
};

}  // namespace

const Language& metal_language() {
  static const SpellingTable table = c_spellings(kMetalRows, std::array{kI32});
  static const Language language{.name = "Metal",
                                 .spellings = table.rows(),
                                 .arms = kMetalArms,
                                 .composed = kMetalComposed,
                                 .polyfills = kMetalPolyfills};
  return language;
}

std::optional<Shader> write_metal(const BodyProvider& kernels, const OptimizerOptions& options,
                                  const LinkErrors& errors) {
  return MetalEmitter(errors).emit(kernels, options);
}

}  // namespace nx::gpu
