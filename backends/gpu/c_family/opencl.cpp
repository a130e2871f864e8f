// backends/gpu/c_family/opencl.cpp: OpenCL C 1.2, or 2.0 with subgroups. It has no generic pointers, so memory is
// words.
#include <fmt/format.h>

#include "backends/gpu/c_family/common.h"

namespace nx::gpu {
namespace {

// clang-format off
constexpr Spelling kOpenClRows[] = {
    {Op::Rotl, "rotate($0, $1)"},
    {Op::Clz32, "clz($0)"},
    {Op::Ctz32, "nx_trailing_zeros($0)"},
    {Op::Popcnt32, "popcount($0)"},
    {Op::BitReverse32, "nx_reverse_bits($0)"},
    {Op::FToI, "(u32)convert_int_sat(nx_nan_to_zero($0))", kF64, kI32},
    {Op::FToI, "(u32)convert_int_sat($0)"},
    {Op::FToU, "convert_uint_sat(nx_nan_to_zero($0))", kF64, kI32},
    {Op::FToU, "convert_uint_sat($0)"},
    {Op::F16ToF32, "nx_from_half($0)"},
    {Op::Bitcast, "nx_from_words($0, $1)", kI32, kF64},
    {Op::VExtract, "as_uint2($0).s$i", kF64},

    {Op::VolatileLoad, "$0"},
    {Op::VolatileStore, "$0 = $1"},
    {Op::GpuAtomicAdd, "atomic_add(&$0, $1)"},
    {Op::GpuAtomicMinU, "atomic_min(&$0, $1)"},
    {Op::GpuAtomicMaxU, "atomic_max(&$0, $1)"},
    {Op::GpuAtomicAnd, "atomic_and(&$0, $1)"},
    {Op::GpuAtomicOr, "atomic_or(&$0, $1)"},
    {Op::GpuAtomicXor, "atomic_xor(&$0, $1)"},
    {Op::GpuAtomicExchange, "atomic_xchg(&$0, $1)"},
    {Op::GpuAtomicCas, "atomic_cmpxchg(&$0, $1, $2)"},

    {Op::GpuThreadIdX, "(u32)get_local_id(0)"},
    {Op::GpuThreadIdY, "(u32)get_local_id(1)"},
    {Op::GpuThreadIdZ, "(u32)get_local_id(2)"},
    {Op::GpuNumLanes, "get_max_sub_group_size()"},
    {Op::GpuLaneId, "get_sub_group_local_id()"},
    {Op::GpuMatchAny, "nx_match_any($0, $1, $iu)"},
    {Op::GpuSyncLane, "mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)"},
    {Op::SubgroupAdd, "sub_group_reduce_add($0)"},
    {Op::SubgroupBallot, "sub_group_ballot($0).s$i"},
    {Op::SubgroupShuffle, "sub_group_shuffle($0, $1)"},
    {Op::GpuMayGoOn, "!$0 || *(volatile global u32*)nx_record == 0u"},
    {Op::GpuSyncThreads, "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)"},
    {Op::WorkgroupBarrier, "barrier(CLK_LOCAL_MEM_FENCE)"},
    {Op::StorageBarrier, "barrier(CLK_GLOBAL_MEM_FENCE)"},
};
// clang-format on

constexpr Op kOpenClArms[] = {Op::Gep, Op::GpuAtomicMinS, Op::GpuAtomicMaxS};
constexpr Op kOpenClComposed[] = {Op::Rotr, Op::Ctz32, Op::BitReverse32, Op::GpuMatchAny};

constexpr Polyfill kOpenClPolyfills[] = {
    {"nx_as_f32", "static f32 nx_as_f32(u32 x) { return as_float(x); }"},
    {"nx_as_u32", "static u32 nx_as_u32(f32 x) { return as_uint(x); }"},
    {"nx_from_words", "static f64 nx_from_words(u32 low, u32 high) { return as_double((uint2)(low, high)); }"},
    // The specification has a NaN saturate to 0, but NVIDIA's driver makes it 0x80000000 from an f64.
    {"nx_nan_to_zero", "static f64 nx_nan_to_zero(f64 x) { return isnan(x) ? 0.0 : x; }"},
    {"nx_trailing_zeros", "static u32 nx_trailing_zeros(u32 x) { return popcount(~x & (x - 1u)); }"},
    {"nx_reverse_bits", R"(static u32 nx_reverse_bits(u32 x) {
  x = (x & 0x55555555u) << 1 | (x >> 1 & 0x55555555u);
  x = (x & 0x33333333u) << 2 | (x >> 2 & 0x33333333u);
  x = (x & 0x0f0f0f0fu) << 4 | (x >> 4 & 0x0f0f0f0fu);
  return as_uint(as_uchar4(x).wzyx);
})"},
    {"nx_from_half", R"(static f32 nx_from_half(u32 bits) {
  const ushort low = (ushort)bits;
  return vload_half(0, (const half*)&low);
})"},
    {"nx_match_any", R"(static u32 nx_match_any(u32 same, u32 value, u32 word) {
  for (u32 bit = 0u; bit < 32u; bit++) {
    const u32 own = (value >> bit) & 1u;
    const uint4 votes = sub_group_ballot(own);
    same &= (word == 0u ? votes.x : votes.y) ^ (own - 1u);
  }
  return same;
})"},
    {"nx_any_thread", R"(static bool nx_any_thread(bool vote, u32 index, volatile local u32* votes) {
  barrier(CLK_LOCAL_MEM_FENCE);
  if (index == 0u) *votes = 0u;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (vote) atomic_or(votes, 1u);
  barrier(CLK_LOCAL_MEM_FENCE);
  return *votes != 0u;
})"},
    {"nx_trap", R"(static void nx_trap(global u32* record, u32 site, u32 index, uint3 block, constant u32* first) {
  if (atomic_xchg(record, 1u) != 0u) return;
  record[1] = site;
  record[2] = index;
  vstore3(block + vload3(0, first), 1, record);
})"},
};

constexpr Syntax kOpenClSyntax = c_syntax("nx_any_thread({}, nx_index, &nx_votes)");

class OpenClEmitter : public CEmitter {
 public:
  explicit OpenClEmitter(const LinkErrors& errors) : CEmitter(opencl_language(), kOpenClSyntax, errors) {}

 private:
  std::string arm(const Instr& instr) override {
    if (instr.op == Op::Gep) return place(instr);
    const Instr& address = *kernel().body.definition(instr.inline_operands[0]);
    const bool is_shared = kernel().region_at(address.inline_operands[0])->space == AddressSpace::Shared;
    return fmt::format("(u32)atomic_{}((volatile {} i32*)&{}, (i32){})", instr.op == Op::GpuAtomicMinS ? "min" : "max",
                       is_shared ? "local" : "global", operand(instr, 0), operand(instr, 1));
  }

  std::string open_kernel() override {
    std::string constants;
    std::string params;
    std::string inside = kernel().has_barrier ? "  local u32 nx_votes;\n" : "";
    for (const Region& region : kernel().regions) {
      const std::string name = name_of(region);
      const char* qualifier = region.is_atomic ? "volatile " : region.is_writable ? "" : "const ";
      if (region.binding == kArgumentsBinding) {
        params += fmt::format("\n    constant u32* {},\n    global u32* nx_record", name);
      } else if (region.binding) {
        params += fmt::format(",\n    {}global u32* {}{}", qualifier, region.is_writable ? "" : "restrict ", name);
      } else if (region.space == AddressSpace::Constant) {
        constants += constant_words(region);
      } else {
        const char* space = region.space == AddressSpace::Shared ? "local " : "";
        inside += fmt::format("  {}{}u32 {}[{}];\n", qualifier, space, name, region.bytes / 4);
      }
    }
    return fmt::format(
        "{}kernel __attribute__((reqd_work_group_size({}))) void {}({}) {{\n{}"
        "  const uint3 nx_block = (uint3)(get_group_id(0), get_group_id(1), get_group_id(2));\n{}",
        constants, fmt::join(source_kernel().threads, ", "), kernel().entry.name, params, inside + slice_ends(),
        thread_index({"get_local_id(0)", "get_local_id(1)", "get_local_id(2)"}));
  }

  std::string open_module(std::span<const EntryPoint> entries, std::string_view /*code*/) override {
    std::string text = "#pragma OPENCL FP_CONTRACT OFF\n";
    if (std::ranges::any_of(entries, &EntryPoint::uses_subgroups))
      text += "#pragma OPENCL EXTENSION cl_khr_subgroups : enable\n";
    if (std::ranges::any_of(entries, &EntryPoint::uses_f64))
      text += "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\ntypedef double f64;\n";
    return text + "\ntypedef int i32;\ntypedef uint u32;\ntypedef float f32;\n\n";
  }
};

}  // namespace

const Language& opencl_language() {
  static const SpellingTable table = c_spellings(kOpenClRows, std::array{kI32});
  static const Language language{.name = "OpenCL C",
                                 .has_f64 = true,
                                 .spellings = table.rows(),
                                 .arms = kOpenClArms,
                                 .composed = kOpenClComposed,
                                 .polyfills = kOpenClPolyfills};
  return language;
}

std::optional<Shader> write_opencl(const BodyProvider& kernels, const OptimizerOptions& options,
                                   const LinkErrors& errors) {
  return OpenClEmitter(errors).emit(kernels, options);
}

}  // namespace nx::gpu
