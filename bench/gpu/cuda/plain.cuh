// bench/gpu/cuda/plain.cuh: the twins of the plain kernels in kernels.nx.
#pragma once

#include <cuda_fp16.h>

constexpr int kThreads = 256;
constexpr int kTile = 16;

struct BlockQ8 {
  __half scale;
  signed char weights[32];
};

__device__ long thread_index() { return long{blockIdx.x} * kThreads + threadIdx.x; }

__device__ float add_lanes(float sum) {
  for (int distance = 16; distance > 0; distance /= 2) sum += __shfl_down_sync(~0U, sum, distance);
  return sum;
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

__global__ void q8_product(const BlockQ8* __restrict__ matrix, const float* __restrict__ x, float* __restrict__ y,
                           long width) {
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

__global__ void saxpy_by_4(const float4* __restrict__ x, float4* __restrict__ y, long count, float a) {
  const long i = thread_index();
  if (i >= count) return;
  const float4 from = x[i];
  const float4 to = y[i];
  y[i] = {fmaf(a, from.x, to.x), fmaf(a, from.y, to.y), fmaf(a, from.z, to.z), fmaf(a, from.w, to.w)};
}
