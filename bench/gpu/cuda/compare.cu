// bench/gpu/cuda/compare.cu: times the PTX of kernels.nx beside the same algorithms in CUDA, and compares their
// results.
#include <cublas_v2.h>
#include <cuda.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <string>
#include <vector>

#include "plain.cuh"
#include "tuned.cuh"

namespace {

constexpr long kCount = 1L << 28;
constexpr long kRows = 16384;
constexpr long kSide = 4096;
constexpr long kCells = kSide * kSide;

__device__ unsigned scramble(unsigned x) {
  x = (x ^ x >> 15) * 0x9E3779B1U;
  return (x ^ x >> 13) * 0x85EBCA77U;
}

__global__ void fill(float* x) { x[thread_index()] = (scramble(thread_index()) >> 8) * 0x1p-24F; }

__global__ void fill_blocks(BlockQ8* blocks) {
  const long i = thread_index();
  blocks[i].scale = __float2half((scramble(i) >> 8) * 0x1p-28F);
  for (int k = 0; k < 32; ++k) blocks[i].weights[k] = static_cast<signed char>(scramble(i * 32 + k) >> 24);
}

__global__ void fill_blocks(BlockQ4* blocks) {
  const long i = thread_index();
  const __half2 scales = __floats2half2_rn((scramble(i) >> 8) * 0x1p-28F, (scramble(~i) >> 8) * 0x1p-28F);
  blocks[i].header = {*reinterpret_cast<const unsigned*>(&scales), scramble(3 * i), scramble(5 * i), scramble(7 * i)};
  for (int k = 0; k < 32; ++k) reinterpret_cast<unsigned*>(blocks[i].words)[k] = scramble(i * 32 + k);
}

void require(bool holds, const std::string& what) {
  if (holds) return;
  std::fprintf(stderr, "compare: %s\n", what.c_str());
  std::exit(1);
}

template <typename T>
T* allocate(long count) {
  T* memory = nullptr;
  require(cudaMalloc(&memory, count * sizeof(T)) == cudaSuccess, "no device memory");
  cudaMemset(memory, 0, count * sizeof(T));
  return memory;
}

template <typename Work>
float median_ms(const Work& work) {
  cudaEvent_t start;
  cudaEvent_t end;
  cudaEventCreate(&start);
  cudaEventCreate(&end);
  std::vector<float> times(31);
  for (float& time : times) {
    cudaEventRecord(start);
    work();
    cudaEventRecord(end);
    require(cudaEventSynchronize(end) == cudaSuccess, "a kernel failed");
    cudaEventElapsedTime(&time, start, end);
  }
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}

struct Slice {
  void* start;
  long count;
  long floats_per_item = 1;
};

// The last slice is the result, and the scalars follow it.
struct Contest {
  const char* name;
  dim3 blocks;
  dim3 threads;
  std::vector<Slice> slices;
  std::vector<long> scalars;
  double work;  // in bytes or operations
  const char* unit;
};

// See "Launching from your own host" in docs/cuda-opencl-metal.md.
void launch_nx(CUfunction function, Contest contest, unsigned* record) {
  std::vector<long> arguments;
  for (const Slice& slice : contest.slices) arguments.insert(arguments.end(), {0, slice.count});
  arguments.insert(arguments.end(), contest.scalars.begin(), contest.scalars.end());
  if (arguments.size() % 2 != 0) arguments.push_back(0);
  const dim3 blocks = contest.blocks;
  arguments.insert(arguments.end(), {blocks.x | long{blocks.y} << 32, blocks.z, 0, 0});
  std::vector<void*> params{arguments.data(), &record};
  for (Slice& slice : contest.slices) params.push_back(&slice.start);
  const CUresult result = cuLaunchKernel(function, blocks.x, blocks.y, 1, contest.threads.x, contest.threads.y, 1, 0,
                                         nullptr, params.data(), nullptr);
  require(result == CUDA_SUCCESS, "a launch failed");
}

template <typename Work>
std::vector<float> result_of(const Contest& contest, const Work& work) {
  const Slice out = contest.slices.back();
  std::vector<float> result(out.count * out.floats_per_item);
  fill<<<result.size() / kThreads, kThreads>>>(static_cast<float*>(out.start));
  work();
  cudaMemcpy(result.data(), out.start, result.size() * sizeof(float), cudaMemcpyDeviceToHost);
  return result;
}

template <typename Twin>
void compare(CUmodule module, const Contest& contest, const Twin& twin) {
  CUfunction function = nullptr;
  require(cuModuleGetFunction(&function, module, contest.name) == CUDA_SUCCESS, "a kernel is missing");
  unsigned* record = allocate<unsigned>(6);
  const auto own = [&] { launch_nx(function, contest, record); };
  require(result_of(contest, own) == result_of(contest, twin), contest.name + std::string(": the results differ"));
  const float own_ms = median_ms(own);
  const float twin_ms = median_ms(twin);
  std::printf("%-11s nxc %7.0f  nvcc %7.0f %-8s ratio %.2f\n", contest.name, contest.work / own_ms / 1e6,
              contest.work / twin_ms / 1e6, contest.unit, twin_ms / own_ms);
}

void time_libraries(float* x, float* y) {
  std::printf("cudaMemcpy  %.0f GB/s\n",
              8e-6 * kCount / median_ms([&] { cudaMemcpy(y, x, 4 * kCount, cudaMemcpyDeviceToDevice); }));
  size_t bytes = 0;
  cub::DeviceReduce::Sum(nullptr, bytes, x, y, kCount);
  char* scratch = allocate<char>(bytes);
  std::printf("CUB sum     %.0f GB/s\n",
              4e-6 * kCount / median_ms([&] { cub::DeviceReduce::Sum(scratch, bytes, x, y, kCount); }));
  cub::DeviceScan::InclusiveSum(nullptr, bytes, x, y, kCount);
  scratch = allocate<char>(bytes);
  std::printf("CUB scan    %.0f GB/s\n",
              8e-6 * kCount / median_ms([&] { cub::DeviceScan::InclusiveSum(scratch, bytes, x, y, kCount); }));
  cublasHandle_t blas = nullptr;
  require(cublasCreate(&blas) == CUBLAS_STATUS_SUCCESS, "cuBLAS cannot start");
  const float one = 1;
  const float zero = 0;
  const float ms = median_ms([&] {
    cublasSgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, kSide, kSide, kSide, &one, x, kSide, x, kSide, &zero, y, kSide);
  });
  std::printf("cuBLAS      %.0f GFLOP/s\n", 2e-6 * kSide * kSide * kSide / ms);
}

struct Inputs {
  float* x;
  float* y;
  BlockQ8* q8;
  BlockQ4* q4;
};

void compare_plain(CUmodule module, const Inputs& in) {
  constexpr long kOneAndAHalf = 0x3FC00000;
  constexpr long kSums = kCount / kThreads / 16;
  constexpr long kWidth = kRows / 32;
  constexpr long kFours = kCount / 4;
  const dim3 tiles(kSide / kTile, kSide / kTile);
  const dim3 tile(kTile, kTile);
  compare(
      module,
      {"saxpy", kCount / kThreads, kThreads, {{in.x, kCount}, {in.y, kCount}}, {kOneAndAHalf}, 12.0 * kCount, "GB/s"},
      [&] { saxpy<<<kCount / kThreads, kThreads>>>(in.x, in.y, kCount, 1.5F); });
  compare(module,
          {"saxpy_by_4",
           kFours / kThreads,
           kThreads,
           {{in.x, kFours}, {in.y, kFours, 4}},
           {kOneAndAHalf},
           12.0 * kCount,
           "GB/s"},
          [&] {
            saxpy_by_4<<<kFours / kThreads, kThreads>>>(reinterpret_cast<float4*>(in.x),
                                                        reinterpret_cast<float4*>(in.y), kFours, 1.5F);
          });
  compare(module, {"reduce", kSums, kThreads, {{in.x, kCount}, {in.y, kSums}}, {}, 4.0 * kCount, "GB/s"},
          [&] { reduce<<<kSums, kThreads>>>(in.x, in.y); });
  compare(module,
          {"q8_product",
           kRows / 8,
           kThreads,
           {{in.q8, kRows * kWidth}, {in.x, kWidth}, {in.y, kRows}},
           {},
           34.0 * kRows * kWidth,
           "GB/s"},
          [&] { q8_product<<<kRows / 8, kThreads>>>(in.q8, in.x, in.y, kWidth); });
  compare(module,
          {"matmul",
           tiles,
           tile,
           {{in.x, kCells}, {in.x + kCells, kCells}, {in.y, kCells}},
           {kSide},
           2.0 * kCells * kSide,
           "GFLOP/s"},
          [&] { matmul<<<tiles, tile>>>(in.x, in.x + kCells, in.y, kSide); });
}

void compare_tuned(CUmodule module, const Inputs& in) {
  constexpr long kPartials = 2048;
  constexpr long kScanBlocks = kCount / kThreads / kRun;
  constexpr long kRowBlocks = kRows / kMatvecRows;
  constexpr long kWeights = kRows * kRows;
  const dim3 tiles(kSide / kMatmulTile, kSide / kMatmulTile);
  compare(module, {"std_reduce", kPartials, kThreads, {{in.x, kCount}, {in.y, kPartials}}, {}, 4.0 * kCount, "GB/s"},
          [&] { reduce_blocks<<<kPartials, kThreads>>>(in.x, kCount, in.y); });
  compare(module, {"std_scan", kScanBlocks, kThreads, {{in.x, kScanBlocks}, {in.y, kCount}}, {}, 8.0 * kCount, "GB/s"},
          [&] { scan_blocks<<<kScanBlocks, kThreads>>>(in.x, in.y, kCount); });
  compare(module,
          {"std_q8_0",
           kRowBlocks,
           kMatvecThreads,
           {{in.q8, kWeights / 32}, {in.x, kRows}, {in.y, kRows}},
           {},
           34.0 * kWeights / 32,
           "GB/s"},
          [&] { multiply_rows<Q8Share><<<kRowBlocks, kMatvecThreads>>>(in.q8, in.x, kRows / 32, in.y, kRows); });
  compare(module,
          {"std_q4_k",
           kRowBlocks,
           kMatvecThreads,
           {{in.q4, kWeights / 256}, {in.x, kRows}, {in.y, kRows}},
           {},
           144.0 * kWeights / 256,
           "GB/s"},
          [&] { multiply_rows<Q4Share><<<kRowBlocks, kMatvecThreads>>>(in.q4, in.x, kRows / 256, in.y, kRows); });
  compare(module,
          {"std_matmul",
           tiles,
           kThreads,
           {{in.x, kCells}, {in.x + kCells, kCells}, {in.y, kCells}},
           {kSide, kSide, kSide},
           2.0 * kCells * kSide,
           "GFLOP/s"},
          [&] { multiply_tiles<<<tiles, kThreads>>>(in.x, in.x + kCells, in.y, kSide, kSide, kSide); });
}

}  // namespace

int main(int count, char** paths) {
  cudaDeviceProp device{};
  require(cudaGetDeviceProperties(&device, 0) == cudaSuccess, "there is no NVIDIA GPU");
  std::puts(device.name);
  const Inputs in{allocate<float>(kCount), allocate<float>(kCount), allocate<BlockQ8>(kRows * kRows / 32),
                  allocate<BlockQ4>(kRows * kRows / 256)};
  fill<<<kCount / kThreads, kThreads>>>(in.x);
  fill_blocks<<<kRows * kRows / 32 / kThreads, kThreads>>>(in.q8);
  fill_blocks<<<kRows * kRows / 256 / kThreads, kThreads>>>(in.q4);
  for (int i = 1; i < count; ++i) {
    CUmodule module = nullptr;
    require(cuModuleLoad(&module, paths[i]) == CUDA_SUCCESS, "the driver refuses the PTX");
    std::puts(paths[i]);
    compare_plain(module, in);
    compare_tuned(module, in);
  }
  time_libraries(in.x, in.y);
}
