// bench/gpu/cuda/compare.cu: times the PTX of kernels.nx beside the same algorithms in CUDA, and compares their results.
#include <cublas_v2.h>
#include <cuda.h>
#include <cuda_fp16.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <cub/device/device_reduce.cuh>
#include <vector>

namespace {

constexpr int kThreads = 256;
constexpr int kTile = 16;
constexpr long kCount = 1L << 28;
constexpr long kRows = 16384;
constexpr long kSide = 4096;

struct BlockQ8 {
  __half scale;
  signed char weights[32];
};

__device__ long thread_index() { return long{blockIdx.x} * kThreads + threadIdx.x; }

__device__ float add_lanes(float sum) {
  for (int distance = 16; distance > 0; distance /= 2) sum += __shfl_down_sync(~0U, sum, distance);
  return sum;
}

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

__global__ void saxpy(const float* __restrict__ x, float* __restrict__ y, long count, float a) {
  const long i = thread_index();
  if (i < count) y[i] = fmaf(a, x[i], y[i]);
}

__global__ void reduce(const float* __restrict__ x, float* __restrict__ sums) {
  __shared__ float warp_sums[8];
  const float* part = x + long{blockIdx.x} * kThreads * 16;
  float sum = 0;
  for (int step = 0; step < 16; ++step) sum += part[step * kThreads + threadIdx.x];
  sum = add_lanes(sum);
  if (threadIdx.x % 32 == 0) warp_sums[threadIdx.x / 32] = sum;
  __syncthreads();
  if (threadIdx.x != 0) return;
  float total = 0;
  for (const float n : warp_sums) total += n;
  sums[blockIdx.x] = total;
}

__global__ void q8_product(const BlockQ8* __restrict__ matrix, const float* __restrict__ x, float* __restrict__ y, long width) {
  const long row = thread_index() >> 5;
  const int lane = threadIdx.x % 32;
  const BlockQ8* blocks = matrix + row * width;
  const int first = (lane & 7) * 4;
  float sum = 0;
  for (long b = lane >> 3; b < width; b += 4) {
    float dot = 0;
    for (int k = 0; k < 4; ++k) dot = fmaf(blocks[b].weights[first + k], x[b * 32 + first + k], dot);
    sum = fmaf(__half2float(blocks[b].scale), dot, sum);
  }
  sum = add_lanes(sum);
  if (lane == 0) y[row] = sum;
}

__global__ void matmul(const float* __restrict__ a, const float* __restrict__ b, float* __restrict__ c, long n) {
  __shared__ float a_tile[kTile][kTile];
  __shared__ float b_tile[kTile][kTile];
  const long x = threadIdx.x;
  const long y = threadIdx.y;
  const long row = long{blockIdx.y} * kTile + y;
  const long column = long{blockIdx.x} * kTile + x;
  float sum = 0;
  for (long tile = 0; tile < n / kTile; ++tile) {
    a_tile[y][x] = a[row * n + tile * kTile + x];
    b_tile[y][x] = b[(tile * kTile + y) * n + column];
    __syncthreads();
    for (int k = 0; k < kTile; ++k) sum = fmaf(a_tile[y][k], b_tile[k][x], sum);
    __syncthreads();
  }
  c[row * n + column] = sum;
}

void require(bool holds, const char* what) {
  if (holds) return;
  std::fprintf(stderr, "compare: %s\n", what);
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
};

// The last slice is the result, and one scalar may follow it.
struct Contest {
  const char* name;
  dim3 blocks;
  dim3 threads;
  std::vector<Slice> slices;
  long scalar_bits;
  double work;  // in bytes or operations
  const char* unit;
};

// See "Launching from your own host" in docs/cuda-opencl-metal.md.
void launch_nx(CUfunction function, Contest contest, unsigned* record) {
  std::vector<long> arguments;
  for (const Slice& slice : contest.slices) arguments.insert(arguments.end(), {0, slice.count});
  if (contest.scalar_bits != 0) arguments.insert(arguments.end(), {contest.scalar_bits, 0});
  const dim3 blocks = contest.blocks;
  arguments.insert(arguments.end(), {blocks.x | long{blocks.y} << 32, blocks.z, 0, 0});
  std::vector<void*> params{arguments.data(), &record};
  for (Slice& slice : contest.slices) params.push_back(&slice.start);
  const CUresult result = cuLaunchKernel(function, blocks.x, blocks.y, 1, contest.threads.x, contest.threads.y, 1, 0, nullptr, params.data(), nullptr);
  require(result == CUDA_SUCCESS, "a launch failed");
}

template <typename Work>
std::vector<float> result_of(const Contest& contest, const Work& work) {
  const Slice out = contest.slices.back();
  fill<<<out.count / kThreads, kThreads>>>(static_cast<float*>(out.start));
  work();
  std::vector<float> result(out.count);
  cudaMemcpy(result.data(), out.start, out.count * sizeof(float), cudaMemcpyDeviceToHost);
  return result;
}

template <typename Twin>
void compare(CUmodule module, const Contest& contest, const Twin& twin) {
  CUfunction function = nullptr;
  require(cuModuleGetFunction(&function, module, contest.name) == CUDA_SUCCESS, "a kernel is missing");
  unsigned* record = allocate<unsigned>(6);
  const auto own = [&] { launch_nx(function, contest, record); };
  require(result_of(contest, own) == result_of(contest, twin), "the results differ");
  const float own_ms = median_ms(own);
  const float twin_ms = median_ms(twin);
  std::printf("%-11s nxc %7.0f  nvcc %7.0f %-8s ratio %.2f\n", contest.name, contest.work / own_ms / 1e6,
              contest.work / twin_ms / 1e6, contest.unit, twin_ms / own_ms);
}

void time_libraries(float* x, float* y) {
  std::printf("cudaMemcpy  %.0f GB/s\n", 8e-6 * kCount / median_ms([&] { cudaMemcpy(y, x, 4 * kCount, cudaMemcpyDeviceToDevice); }));
  size_t bytes = 0;
  cub::DeviceReduce::Sum(nullptr, bytes, x, y, kCount);
  char* scratch = allocate<char>(bytes);
  std::printf("CUB sum     %.0f GB/s\n", 4e-6 * kCount / median_ms([&] { cub::DeviceReduce::Sum(scratch, bytes, x, y, kCount); }));
  cublasHandle_t blas = nullptr;
  require(cublasCreate(&blas) == CUBLAS_STATUS_SUCCESS, "cuBLAS cannot start");
  const float one = 1;
  const float zero = 0;
  const float ms = median_ms([&] { cublasSgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, kSide, kSide, kSide, &one, x, kSide, x, kSide, &zero, y, kSide); });
  std::printf("cuBLAS      %.0f GFLOP/s\n", 2e-6 * kSide * kSide * kSide / ms);
}

void compare_all(CUmodule module, float* x, float* y, BlockQ8* matrix) {
  constexpr long kOneAndAHalf = 0x3FC00000;
  constexpr long kSums = kCount / kThreads / 16;
  constexpr long kWidth = kRows / 32;
  constexpr long kCells = kSide * kSide;
  const dim3 tiles(kSide / kTile, kSide / kTile);
  const dim3 tile(kTile, kTile);
  compare(module, {"saxpy", kCount / kThreads, kThreads, {{x, kCount}, {y, kCount}}, kOneAndAHalf, 12.0 * kCount, "GB/s"},
          [&] { saxpy<<<kCount / kThreads, kThreads>>>(x, y, kCount, 1.5F); });
  compare(module, {"reduce", kSums, kThreads, {{x, kCount}, {y, kSums}}, 0, 4.0 * kCount, "GB/s"},
          [&] { reduce<<<kSums, kThreads>>>(x, y); });
  compare(module, {"q8_product", kRows / 8, kThreads, {{matrix, kRows * kWidth}, {x, kWidth}, {y, kRows}}, 0, 34.0 * kRows * kWidth, "GB/s"},
          [&] { q8_product<<<kRows / 8, kThreads>>>(matrix, x, y, kWidth); });
  compare(module, {"matmul", tiles, tile, {{x, kCells}, {x + kCells, kCells}, {y, kCells}}, kSide, 2.0 * kCells * kSide, "GFLOP/s"},
          [&] { matmul<<<tiles, tile>>>(x, x + kCells, y, kSide); });
}

}  // namespace

int main(int count, char** paths) {
  cudaDeviceProp device{};
  require(cudaGetDeviceProperties(&device, 0) == cudaSuccess, "there is no NVIDIA GPU");
  std::puts(device.name);
  float* x = allocate<float>(kCount);
  float* y = allocate<float>(kCount);
  BlockQ8* matrix = allocate<BlockQ8>(kRows * kRows / 32);
  fill<<<kCount / kThreads, kThreads>>>(x);
  fill_blocks<<<kRows * kRows / 32 / kThreads, kThreads>>>(matrix);
  for (int i = 1; i < count; ++i) {
    CUmodule module = nullptr;
    require(cuModuleLoad(&module, paths[i]) == CUDA_SUCCESS, "the driver refuses the PTX");
    std::puts(paths[i]);
    compare_all(module, x, y, matrix);
  }
  time_libraries(x, y);
}
