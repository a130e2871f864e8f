// backends/gpu/c_family/cuda.cpp: CUDA C for compute capability 7.5 and later. It has all of the IR's types.
#include <fmt/format.h>

#include <map>

#include "backends/gpu/c_family/common.h"
#include "backends/gpu/constant_data.h"

namespace nx::gpu {
namespace {

// clang-format off
constexpr Spelling kCudaRows[] = {
    {Op::Mul, "(u16)((u32)$0 * $1)", kI16},  // as ints they could overflow
    {Op::Clz32, "(u32)__clz($0)", kI32},
    {Op::Ctz32, "(u32)__clz(__brev($0))", kI32},
    {Op::Popcnt32, "(u32)__popc($0)"},
    {Op::BitReverse32, "__brev($0)"},

    // The compiler fuses `*` and `+`, but not these.
    {Op::FAdd, "__fadd_rn($0, $1)", kF32},
    {Op::FAdd, "__dadd_rn($0, $1)"},
    {Op::FSub, "__fsub_rn($0, $1)", kF32},
    {Op::FSub, "__dsub_rn($0, $1)"},
    {Op::FMul, "__fmul_rn($0, $1)", kF32},
    {Op::FMul, "__dmul_rn($0, $1)"},
    {Op::FNeg, "nx_as_f32(nx_as_u32($0) ^ 0x80000000u)", kF32},  // its own may change a NaN
    {Op::FNeg, "nx_as_f64(nx_as_u64($0) ^ (1ull << 63))"},
    {Op::FAbs, "nx_as_f32(nx_as_u32($0) & 0x7fffffffu)", kF32},
    {Op::FAbs, "nx_as_f64(nx_as_u64($0) & (~0ull >> 1))"},
    {Op::InverseSqrtF32, "1.0f / sqrt($0)"},
    {Op::FToI, "(u32)__float2int_rz($0)", kF32, kI32},
    {Op::FToI, "($R)nx_to_signed($0, 8 * sizeof($R))"},
    {Op::FToU, "__float2uint_rz($0)", kF32, kI32},
    {Op::FToU, "($R)nx_to_unsigned($0, 8 * sizeof($R))"},
    {Op::F16ToF32, "nx_from_half($0)"},
    {Op::PtrToInt, "(u64)$0"},
    {Op::IntToPtr, "(ptr)$0"},

    {Op::Load, "nx_load<$T>($0 + $i)"},
    {Op::Store, "nx_store<$T>($0 + $i, $1)"},
    {Op::GpuAtomicAdd, "atomicAdd((u32*)$0, $1)"},
    {Op::GpuAtomicMinS, "(u32)atomicMin((i32*)$0, (i32)$1)"},
    {Op::GpuAtomicMinU, "atomicMin((u32*)$0, $1)"},
    {Op::GpuAtomicMaxS, "(u32)atomicMax((i32*)$0, (i32)$1)"},
    {Op::GpuAtomicMaxU, "atomicMax((u32*)$0, $1)"},
    {Op::GpuAtomicAnd, "atomicAnd((u32*)$0, $1)"},
    {Op::GpuAtomicOr, "atomicOr((u32*)$0, $1)"},
    {Op::GpuAtomicXor, "atomicXor((u32*)$0, $1)"},
    {Op::GpuAtomicExchange, "atomicExch((u32*)$0, $1)"},
    {Op::GpuAtomicCas, "atomicCAS((u32*)$0, $1, $2)"},
    {Op::GpuIsShared, "nx_is_shared($0)"},
    {Op::GpuIsPrivate, "nx_is_private($0)"},

    {Op::GpuThreadIdX, "threadIdx.x"},
    {Op::GpuThreadIdY, "threadIdx.y"},
    {Op::GpuThreadIdZ, "threadIdx.z"},
    {Op::GpuNumLanes, "32u"},
    {Op::GpuLaneId, "nx_index % 32u"},
    {Op::GpuLaneMask, "(u64)__activemask()"},
    {Op::GpuBallot, "(u64)(__ballot_sync((u32)$0, $1) & (u32)$0)"},
    {Op::GpuReadFirstLane, "__shfl_sync((u32)$0, $1, __ffs((u32)$0) - 1)"},
    {Op::GpuShuffleIdx, "__shfl_sync((u32)$0, $2, (nx_index & (0u - $3)) + $1 % max($3, 1u))"},
    {Op::GpuMatchAny, "(u64)__match_any_sync((u32)$0, $1)"},
    {Op::GpuMatchAll, "nx_match_all($0, $1)"},
    {Op::GpuSyncLane, "__syncwarp((u32)$0)"},
    {Op::SubgroupAdd, "nx_add_lanes($0, nx_index % 32u, nx_lanes)", kI32},
    {Op::SubgroupAdd, "nx_add_lanes($0, nx_index % 32u, nx_lanes)", kF32},
    {Op::SubgroupAdd, "nx_add_lanes($0, nx_index % 32u, nx_lanes)", kF64},
    {Op::SubgroupBallot, "(u64)__ballot_sync(~0u, $0)"},
    {Op::SubgroupAll, "__all_sync(~0u, $0) != 0"},
    {Op::SubgroupAny, "__any_sync(~0u, $0) != 0"},
    {Op::SubgroupShuffle, "__shfl_sync(~0u, $0, $1 < nx_lanes ? $1 : nx_index)"},
    {Op::GpuMayGoOn, "!$0 || *(volatile u32*)nx_record == 0u"},
    {Op::GpuSyncThreads, "__syncthreads()"},
    {Op::WorkgroupBarrier, "__syncthreads()"},
    {Op::StorageBarrier, "__syncthreads()"},
};
// clang-format on

constexpr Op kCudaArms[] = {Op::Gep};
constexpr Op kCudaComposed[] = {Op::Rotl, Op::Rotr, Op::Ctz32, Op::InverseSqrtF32, Op::SubgroupAdd};

constexpr Polyfill kCudaPolyfills[] = {
    {"nx_as_f32", "static __device__ f32 nx_as_f32(u32 x) { return __uint_as_float(x); }"},
    {"nx_as_u32", "static __device__ u32 nx_as_u32(f32 x) { return __float_as_uint(x); }"},
    {"nx_as_f64", "static __device__ f64 nx_as_f64(u64 x) { return __longlong_as_double(x); }"},
    {"nx_as_u64", "static __device__ u64 nx_as_u64(f64 x) { return __double_as_longlong(x); }"},
    {"nx_to_signed", R"(static __device__ i64 nx_to_signed(f64 x, u32 bits) {
  const i64 most = ~0ull >> (65u - bits);
  return x != x ? 0 : max(min(__double2ll_rz(x), most), ~most);
})"},
    {"nx_to_unsigned", R"(static __device__ u64 nx_to_unsigned(f64 x, u32 bits) {
  return x != x ? 0 : min(__double2ull_rz(x), ~0ull >> (64u - bits));
})"},
    // After `__isLocal(p)`, nvcc 13.0 may replace a `p` that points into a slice by null.
    {"nx_is_private", R"(static __device__ bool nx_is_private(ptr p) {
  u32 answer;
  asm("{ .reg .pred yes; isspacep.local yes, %1; selp.u32 %0, 1, 0, yes; }" : "=r"(answer) : "l"(p));
  return answer != 0u;
})"},
    {"nx_is_shared", R"(static __device__ bool nx_is_shared(ptr p) {
  u32 answer;
  asm("{ .reg .pred yes; isspacep.shared yes, %1; selp.u32 %0, 1, 0, yes; }" : "=r"(answer) : "l"(p));
  return answer != 0u;
})"},
    {"nx_from_half", R"(static __device__ f32 nx_from_half(u16 bits) {
  f32 x;
  asm("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"(bits));
  return x;
})"},
    {"nx_match_all", R"(static __device__ u64 nx_match_all(u64 mask, u32 value) {
  int same;
  __match_all_sync((u32)mask, value, &same);
  return same ? mask : 0ull;
})"},
    {"nx_add_lanes", R"(template <typename T> static __device__ T nx_add_lanes(T sum, u32 lane, u32 lanes) {
  for (u32 distance = 16u; distance > 0u; distance /= 2u) {
    const T other = __shfl_down_sync(~0u, sum, distance);
    if (lane + distance < lanes) sum += other;
  }
  return __shfl_sync(~0u, sum, 0);
})"},
    {"nx_trap", R"(static __device__ void nx_trap(u32* record, u32 site, u32 index, uint3 block, ptr first) {
  if (atomicExch(record, 1u) != 0u) return;
  record[1] = site;
  record[2] = index;
  record[3] = block.x + nx_load<u32>(first);
  record[4] = block.y + nx_load<u32>(first + 4);
  record[5] = block.z + nx_load<u32>(first + 8);
})"},
};

constexpr std::string_view kCudaPreamble = R"(#pragma nv_diag_suppress declared_but_not_referenced, set_but_not_used

typedef signed char i8;
typedef unsigned char u8;
typedef short i16;
typedef unsigned short u16;
typedef int i32;
typedef unsigned u32;
typedef long long i64;
typedef unsigned long long u64;
typedef float f32;
typedef double f64;
typedef u8* ptr;

template <int N> struct nx_bytes { alignas(16) u8 bytes[N]; };
template <typename T> struct __attribute__((may_alias)) nx_cell { T value; };
template <typename T> static __device__ T nx_load(ptr p) { return ((nx_cell<T>*)p)->value; }
template <typename T> static __device__ void nx_store(ptr p, T x) { ((nx_cell<T>*)p)->value = x; }

)";

// A thread may return before a barrier.
constexpr Syntax kCudaSyntax = c_syntax("");

class CudaEmitter : public CEmitter {
 public:
  explicit CudaEmitter(const LinkErrors& errors) : CEmitter(cuda_language(), kCudaSyntax, errors) {}

 private:
  std::string arm(const Instr& gep) override {
    std::string text = operand(gep, 0);
    if (gep.operand_count > 1) text += fmt::format(" + (i64){} * {}", operand(gep, 1), gep.aux);
    return gep.imm == 0 ? text : fmt::format("{} + {}", text, gep.imm);
  }

  // To NVRTC, no cast between a pointer and an integer is a constant, so a constant with addresses is a struct.
  static std::string struct_like(std::span<const DataLong> longs) {
    std::vector<std::string> members;
    for (const DataLong& item : longs)
      members.push_back(fmt::format("{} m{};", item.target ? "const u8*" : "u64", members.size()));
    return "struct " + c_braced(members, "");
  }

  std::string constants() const {
    std::string text;
    std::map<u32, std::string> names;
    for (const ConstantData& constant : constant_data(module(), kernel())) {
      std::vector<std::string> items;
      for (const DataLong& item : constant.longs) {
        items.push_back(item.target ? fmt::format("(const u8*)&{} + {}", names[item.target.index], item.bits)
                                    : literal(kI64, item.bits));
      }
      const std::string& name = names[constant.id.index] = "nx_" + name_of(*constant.region);
      const bool is_plain = module().addresses_in(constant.id).empty();
      text += fmt::format("static __device__ const {} {}{} = {};\n\n", is_plain ? "u64" : struct_like(constant.longs),
                          name, is_plain ? "[]" : "", c_braced(items, ","));
    }
    return text;
  }

  std::string open_kernel() override {
    std::string params;
    std::string inside;
    for (const Region& region : kernel().regions) {
      const std::string name = name_of(region);
      if (region.binding == kArgumentsBinding) {
        params +=
            fmt::format("\n    const __grid_constant__ nx_bytes<{}> nx_{},\n    u32* nx_record", region.bytes, name);
      } else if (region.binding) {
        // Other threads may write the rest, which `restrict` would deny.
        params += fmt::format(",\n    u8* {}{}", region.is_writable ? "" : "__restrict__ ", name);
        continue;
      } else if (region.space != AddressSpace::Constant) {
        const char* space = region.space == AddressSpace::Shared ? "__shared__ " : "";
        inside += fmt::format("  {}nx_bytes<{}> nx_{};\n", space, region.bytes, name);
      }
      inside += fmt::format("  const ptr {0} = (ptr)&nx_{0};\n", name);
    }
    const auto [x, y, z] = source_kernel().threads;
    const u32 threads = x * y * z;
    inside += "  const uint3 nx_block = blockIdx;\n" + thread_index({"threadIdx.x", "threadIdx.y", "threadIdx.z"});
    if (kernel().entry.uses_subgroups) {
      const std::string in_last = fmt::format("min({}u - nx_index / 32u * 32u, 32u)", threads);
      inside += fmt::format("  const u32 nx_lanes = {};\n", threads % 32 == 0 ? "32u" : in_last);
    }
    return fmt::format(
        "{}// Threads per block: {}, {}, {}.\nextern \"C\" __global__ __launch_bounds__({}) void {}({}) {{\n{}",
        constants(), x, y, z, threads, kernel().entry.name, params, inside);
  }

  std::string open_module(std::span<const EntryPoint> /*entries*/, std::string_view /*code*/) override {
    return std::string(kCudaPreamble);
  }
};

}  // namespace

const Language& cuda_language() {
  static const SpellingTable table = c_spellings(kCudaRows, kIntegerTypes);
  static const Language language{.name = "CUDA C",
                                 .form = Form::Pointers,
                                 .has_f64 = true,
                                 .lanes_drift = true,
                                 .spellings = table.rows(),
                                 .arms = kCudaArms,
                                 .composed = kCudaComposed,
                                 .polyfills = kCudaPolyfills};
  return language;
}

std::optional<Shader> write_cuda(const BodyProvider& kernels, const OptimizerOptions& options,
                                 const LinkErrors& errors) {
  return CudaEmitter(errors).emit(kernels, options);
}

}  // namespace nx::gpu
