// bench/gpu/cuda/tuned.cuh: the twins of the device code in std/gpu/, step for step, so that the results are equal.
#pragma once

#include "plain.cuh"

constexpr int kRun = 8;
constexpr int kGroup = 16;
constexpr int kMatvecThreads = 64;
constexpr int kMatvecRows = 8;
constexpr int kMatmulTile = 128;
constexpr int kDepth = 8;

__global__ void __launch_bounds__(kThreads)
    reduce_blocks(const float* __restrict__ items, long count, float* __restrict__ partials) {
  __shared__ float cells[kThreads];
  const long stride = long{gridDim.x} * kThreads;
  const unsigned t = threadIdx.x;
  float own = 0;
  long i = thread_index();
  for (; i + 3 * stride < count; i += 4 * stride)
    own += (items[i] + items[i + stride]) + (items[i + 2 * stride] + items[i + 3 * stride]);
  for (; i < count; i += stride) own += items[i];
  for (unsigned half = kThreads / 2; half > 0; half /= 2) {
    if (t >= half && t < 2 * half) cells[t] = own;
    __syncthreads();
    if (t < half) own += cells[t + half];
  }
  if (t == 0) partials[blockIdx.x] = own;
}

template <int kLength>
struct alignas(16) Floats {
  float at[kLength];
};

__device__ float scan_group(float* cells, float sum) {
  for (int i = 0; i < kGroup; ++i) {
    const float cell = cells[i];
    cells[i] = sum;
    sum += cell;
  }
  return sum;
}

// The count is a multiple of a thread's run.
__global__ void __launch_bounds__(kThreads)
    scan_blocks(const float* __restrict__ totals, float* __restrict__ items, long count) {
  __shared__ __align__(16) float cells[kThreads];
  __shared__ __align__(16) float groups[kThreads / kGroup];
  const unsigned t = threadIdx.x;
  const bool is_inside = thread_index() * kRun < count;
  Floats<kRun>* place = reinterpret_cast<Floats<kRun>*>(items) + thread_index();
  Floats<kRun> run = is_inside ? *place : Floats<kRun>{};
  const float earlier = blockIdx.x > 0 ? totals[blockIdx.x - 1] : 0;
  float sum = 0;
  for (const float item : run.at) sum += item;
  cells[t] = sum;
  __syncthreads();
  if (t < kThreads / kGroup) groups[t] = scan_group(cells + t * kGroup, 0);
  __syncthreads();
  if (t == 0) scan_group(groups, earlier);
  __syncthreads();
  sum = groups[t / kGroup] + cells[t];
  for (float& item : run.at) item = sum += item;
  if (is_inside) *place = run;
}

__device__ float field(unsigned word, int shift, unsigned mask, unsigned sign) {
  const unsigned at = shift % 16;
  const unsigned zero = (150 - at) << 23 | sign << at;
  return __uint_as_float((word >> (shift & 16) & mask << at) ^ zero) - __uint_as_float(zero);
}

struct Q8Share {
  using Block = BlockQ8;
  using Values = Floats<16>;
  static constexpr int kWeights = 32;
  static constexpr int kPerBlock = 2;

  __device__ static Values values(const float* x, unsigned number) {
    return reinterpret_cast<const Values*>(x)[number];
  }

  __device__ void fetch(const Block* block, unsigned number) {
    scale = block->scale;
    for (int i = 0; i < 8; ++i) pairs[i] = reinterpret_cast<const unsigned short*>(block->weights)[number * 8 + i];
  }

  __device__ float add_product(float total, const Values& values) const {
    float sum = 0;
#pragma unroll
    for (int i = 0; i < 16; ++i) sum = fmaf(field(pairs[i / 2], 8 * (i % 2), 255, 128), values.at[i], sum);
    return fmaf(sum, __half2float(scale), total);
  }

  unsigned short pairs[8];
  __half scale;
};

struct BlockQ4 {
  uint4 header;
  uint4 words[8];
};

struct Q4Share {
  using Block = BlockQ4;
  struct Values {
    Floats<16> groups[2];
  };
  static constexpr int kWeights = 256;
  static constexpr int kPerBlock = 8;

  __device__ static Values values(const float* x, unsigned number) {
    const Floats<16>* runs = reinterpret_cast<const Floats<16>*>(x) + (number / 2 * 4 + number % 2);
    return {{runs[0], runs[2]}};
  }

  __device__ void fetch(const Block* block, unsigned number) {
    header = block->header;
    words = block->words[number];
    pair = number / 2;
  }

  __device__ unsigned factors(unsigned kind) const {
    const unsigned is_late = pair / 2;
    const unsigned shift = pair % 2 * 16;
    const unsigned nibbles = is_late * 0x0F0F;
    const unsigned upper = (kind == 0 ? header.y : header.z) >> (shift + 2 * is_late) & (0x3F3F ^ nibbles);
    return upper | (header.w >> (shift + 4 * kind) & nibbles);
  }

  __device__ float add_product(float total, const Values& values) const {
    const unsigned word[] = {words.x, words.y, words.z, words.w};
    float scaled = 0;
    float offset = 0;
#pragma unroll
    for (int group = 0; group < 2; ++group) {
      float sum = 0;
      float plain_sum = 0;
#pragma unroll
      for (int i = 0; i < 16; ++i) {
        sum = fmaf(field(word[i / 4], 8 * (i % 4) + 4 * group, 15, 0), values.groups[group].at[i], sum);
        plain_sum += values.groups[group].at[i];
      }
      scaled = fmaf(field(factors(0), 8 * group, 63, 0), sum, scaled);
      offset = fmaf(field(factors(1), 8 * group, 63, 0), plain_sum, offset);
    }
    const float less_offset = fmaf(-offset, __half2float(__ushort_as_half(header.x >> 16)), total);
    return fmaf(scaled, __half2float(__ushort_as_half(header.x)), less_offset);
  }

  uint4 header;
  uint4 words;
  unsigned pair;
};

__device__ void add_up_rows(const float (&own)[kMatvecRows], float* out, long count) {
  constexpr int kPerRow = kMatvecThreads / kMatvecRows;
  __shared__ float sums[kMatvecRows][kMatvecThreads];
  __shared__ __align__(16) float fewer_sums[kMatvecRows][kPerRow];
  const unsigned t = threadIdx.x;
  for (int i = 0; i < kMatvecRows; ++i) sums[i][t] = own[i];
  __syncthreads();
  float sum = 0;
  for (int i = 0; i < kMatvecThreads; i += kPerRow) sum += sums[t / kPerRow][i + t % kPerRow];
  fewer_sums[t / kPerRow][t % kPerRow] = sum;
  __syncthreads();
  if (t >= kMatvecRows || t >= count) return;
  float total = 0;
  for (const float part : fewer_sums[t]) total += part;
  out[t] = total;
}

template <typename Share>
__global__ void __launch_bounds__(kMatvecThreads, 1)
    multiply_rows(const typename Share::Block* __restrict__ weights, const float* __restrict__ x, unsigned width,
                  float* __restrict__ out, long count) {
  const long first_row = long{blockIdx.x} * kMatvecRows;
  const unsigned number = threadIdx.x % Share::kPerBlock;
  const typename Share::Block* rows[kMatvecRows];
  for (int i = 0; i < kMatvecRows; ++i) rows[i] = weights + min(first_row + i, count - 1) * width;
  float sums[kMatvecRows] = {};
  for (unsigned column = threadIdx.x / Share::kPerBlock; column < width; column += kMatvecThreads / Share::kPerBlock) {
    const typename Share::Values values = Share::values(x + long{column} * Share::kWeights, number);
    Share shares[kMatvecRows];
#pragma unroll
    for (int i = 0; i < kMatvecRows; ++i) shares[i].fetch(rows[i] + column, number);
#pragma unroll
    for (int i = 0; i < kMatvecRows; ++i) sums[i] = shares[i].add_product(sums[i], values);
  }
  add_up_rows(sums, out + first_row, count - first_row);
}

struct Fetcher {
  static constexpr int kFetched = kMatmulTile * kDepth / kThreads;
  static constexpr int kSpacing = kMatmulTile / kFetched;

  __device__ Fetcher(const float* corner, long size, unsigned depth, unsigned across, long depth_stride,
                     long across_stride)
      : depth(depth),
        across(across),
        side(min(size, long{kMatmulTile})),
        next(corner + depth * depth_stride + across * across_stride),
        depth_stride(depth_stride),
        across_stride(across_stride) {}

  __device__ void fetch(long depth_left) {
    const unsigned limit = depth < depth_left ? side : 0;
    for (int i = 0; i < kFetched; ++i)
      numbers[i] = across + i * kSpacing < limit ? __ldg(next + i * kSpacing * across_stride) : 0;
    next += kDepth * depth_stride;
  }

  template <typename Panel>
  __device__ void put(Panel& panel) const {
    for (int i = 0; i < kFetched; ++i) panel[depth][across + i * kSpacing] = numbers[i];
  }

  unsigned depth;
  unsigned across;
  unsigned side;
  const float* next;
  long depth_stride;
  long across_stride;
  float numbers[kFetched];
};

__device__ unsigned place(unsigned thread, int i) { return 4 * thread + i / 4 * (kMatmulTile / 2) + i % 4; }

__global__ void __launch_bounds__(kThreads)
    multiply_tiles(const float* __restrict__ a, const float* __restrict__ b, float* __restrict__ out, long rows,
                   long inner, long columns) {
  __shared__ __align__(16) float left_panel[kDepth][kMatmulTile + 4];
  __shared__ __align__(16) float right_panel[kDepth][kMatmulTile];
  const unsigned t = threadIdx.x;
  const long top = long{blockIdx.y} * kMatmulTile;
  const long start = long{blockIdx.x} * kMatmulTile;
  Fetcher left(a + top * inner, rows - top, t % kDepth, t / kDepth, 1, inner);
  Fetcher right(b + start, columns - start, t / Fetcher::kSpacing, t % Fetcher::kSpacing, columns, 1);
  left.fetch(inner);
  right.fetch(inner);
  float sums[8][8] = {};
  for (long done = 0; done < inner; done += kDepth) {
    __syncthreads();
    left.put(left_panel);
    right.put(right_panel);
    __syncthreads();
    left.fetch(inner - done - kDepth);
    right.fetch(inner - done - kDepth);
#pragma unroll
    for (int depth = 0; depth < kDepth; ++depth) {
#pragma unroll
      for (int i = 0; i < 8; ++i) {
#pragma unroll
        for (int j = 0; j < 8; ++j)
          sums[i][j] = fmaf(left_panel[depth][place(t / 16, i)], right_panel[depth][place(t % 16, j)], sums[i][j]);
      }
    }
  }
#pragma unroll
  for (int i = 0; i < 8; ++i) {
    if (place(t / 16, i) >= left.side) continue;
    float* to = out + (top + place(t / 16, i)) * columns + start;
#pragma unroll
    for (int j = 0; j < 8; ++j) {
      if (place(t % 16, j) < right.side) to[place(t % 16, j)] = sums[i][j];
    }
  }
}
