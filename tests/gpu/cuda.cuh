// The declarations of CUDA that nxc's output uses, so that clang can check it without NVIDIA's toolkit.
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __launch_bounds__(threads) __attribute__((launch_bounds(threads)))
#define __grid_constant__

struct uint3 {
  unsigned x, y, z;
};
extern const __device__ uint3 threadIdx, blockIdx;

#pragma clang force_cuda_host_device begin
template <typename T>
T min(T, T);
template <typename T>
T max(T, T);
template <typename T>
T fma(T, T, T);
template <typename T>
T sqrt(T);
template <typename T>
T floor(T);
template <typename T>
T ceil(T);
template <typename T>
T trunc(T);
template <typename T>
T rint(T);
float sin(float), cos(float), tan(float), asin(float), acos(float), atan(float), sinh(float), cosh(float), tanh(float);
float exp(float), exp2(float), log(float), log2(float), log10(float), atan2(float, float), pow(float, float);
float __fadd_rn(float, float), __fsub_rn(float, float), __fmul_rn(float, float), __uint_as_float(unsigned);
double __dadd_rn(double, double), __dsub_rn(double, double), __dmul_rn(double, double), __longlong_as_double(long long);
int __clz(int), __ffs(int), __popc(unsigned), __float2int_rz(float);
unsigned __brev(unsigned), __float2uint_rz(float), __float_as_uint(float);
long long __double_as_longlong(double), __double2ll_rz(double);
unsigned long long __double2ull_rz(double);

typedef unsigned update(unsigned*, unsigned);
update atomicAdd, atomicMin, atomicMax, atomicAnd, atomicOr, atomicXor, atomicExch;
int atomicMin(int*, int), atomicMax(int*, int);
unsigned atomicCAS(unsigned*, unsigned, unsigned);

void __syncwarp(unsigned);
int __all_sync(unsigned, int), __any_sync(unsigned, int);
unsigned __activemask(), __ballot_sync(unsigned, int);
unsigned __match_any_sync(unsigned, unsigned), __match_all_sync(unsigned, unsigned, int*);
template <typename T>
T __shfl_sync(unsigned, T, int);
template <typename T>
T __shfl_down_sync(unsigned, T, unsigned);
#pragma clang force_cuda_host_device end
