// The kernels of dots.nx, written with riscv_vector.h. Each gives the same bytes, at every VLEN.
#include <riscv_vector.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define KERNEL(name) static void name(const uint8_t* a, const int16_t* h, const float* x, void* o)

enum { kBlocks = 16 };

static _Alignas(16) uint8_t codes[34 * kBlocks];
static _Alignas(16) int16_t halves[32 * kBlocks];
static _Alignas(16) float floats[32 * kBlocks];
static _Alignas(16) uint8_t out[128];

static vfloat32m2_t load8(const void* x) { return __riscv_vle32_v_f32m2(x, 8); }

static float fold(vfloat32m2_t v, int lanes) {
  for (int half = lanes / 2; half > 0; half /= 2) v = __riscv_vfadd(v, __riscv_vslidedown(v, half, 8), 8);
  return __riscv_vfmv_f(v);
}

static vfloat32m2_t group(const uint8_t* a, int k) {
  return __riscv_vfcvt_f(__riscv_vsext_vf4(__riscv_vle8_v_i8mf2((const int8_t*)a + 8 * k, 8), 8), 8);
}

static vfloat32m2_t product(const uint8_t* a, const float* x, int k) {
  return __riscv_vfmul(group(a, k), load8(x + 8 * k), 8);
}

static vfloat32m2_t add_block(vfloat32m2_t sums, const uint8_t* a, const float* x, float scale) {
  vfloat32m2_t total = product(a, x, 0);
  for (int k = 1; k < 4; ++k) total = __riscv_vfmacc(total, group(a, k), load8(x + 8 * k), 8);
  return __riscv_vfmacc(sums, scale, total, 8);
}

static vint32m2_t add_pairs(vint32m4_t lanes) {
  const vint64m4_t pairs = __riscv_vreinterpret_i64m4(lanes);
  return __riscv_vadd(__riscv_vnsra(pairs, 0, 8), __riscv_vnsra(pairs, 32, 8), 8);
}

static float from_half(int16_t half) {
  uint32_t bits = (uint32_t)half << 13 & 0x8FFFE000;
  if ((bits & 0x0F800000) == 0x0F800000) bits |= 0x70000000;
  float value;
  memcpy(&value, &bits, sizeof value);
  return value * 0x1p112f;
}

KERNEL(f32x4_dot) {
  vfloat32m1_t v = __riscv_vfmul(__riscv_vle32_v_f32m1(x, 4), __riscv_vle32_v_f32m1(x + 8, 4), 4);
  for (int half = 2; half > 0; half /= 2) v = __riscv_vfadd(v, __riscv_vslidedown(v, half, 4), 4);
  *(float*)o = __riscv_vfmv_f(v);
}

KERNEL(f32x8_dot) { *(float*)o = fold(__riscv_vfmul(load8(x), load8(x + 8), 8), 8); }
KERNEL(f32x8_fma) { __riscv_vse32((float*)o, __riscv_vfmacc(load8(o), load8(x), load8(x + 8), 8), 8); }
KERNEL(f32x8_hsum) { *(float*)o = fold(load8(x), 8); }

KERNEL(i16x16_madd) {
  const vint32m4_t products = __riscv_vwmul(__riscv_vle16_v_i16m2(h, 16), __riscv_vle16_v_i16m2(h + 16, 16), 16);
  __riscv_vse32((int32_t*)o, __riscv_vadd(add_pairs(products), __riscv_vle32_v_i32m2(o, 8), 8), 8);
}

KERNEL(i16_dot) {
  vint64m1_t sum = __riscv_vmv_s_x_i64m1(0, 1);
  const int16_t* other = h + 256;
  for (size_t left = 256, step; left > 0; left -= step, h += step, other += step) {
    step = __riscv_vsetvl_e16m4(left);
    sum = __riscv_vwredsum(__riscv_vwmul(__riscv_vle16_v_i16m4(h, step), __riscv_vle16_v_i16m4(other, step), step), sum,
                           step);
  }
  *(int64_t*)o = __riscv_vmv_x(sum);
}

KERNEL(q8blk_i16dot) {
  const vint16m4_t wide = __riscv_vsext_vf2(__riscv_vle8_v_i8m2((const int8_t*)a, 32), 32);
  const vint32m8_t products = __riscv_vwmul(wide, __riscv_vle16_v_i16m4(h, 32), 32);
  *(int64_t*)o = __riscv_vmv_x(__riscv_vredsum(products, __riscv_vmv_s_x_i32m1(0, 1), 32));
}

KERNEL(i8dot32) {
  vfloat32m2_t sums = __riscv_vfmv_v_f_f32m2(0, 8);
  for (int k = 0; k < 4; ++k) {
    const vfloat32m2_t eight = product(a, x, k);
    sums = __riscv_vfadd(__riscv_vfadd(sums, eight, 8), __riscv_vslidedown(eight, 4, 8), 8);
  }
  *(float*)o = fold(sums, 4);
}

KERNEL(i8dot32a) {
  const vfloat32m2_t even = __riscv_vfadd(product(a, x, 0), product(a, x, 2), 8);
  *(float*)o = fold(__riscv_vfadd(even, __riscv_vfadd(product(a, x, 1), product(a, x, 3), 8), 8), 8);
}

KERNEL(i8fma32) { __riscv_vse32((float*)o, add_block(load8(o), a, x, 0.5f), 8); }

KERNEL(q8row_dot) {
  vfloat32m2_t sums = __riscv_vfmv_v_f_f32m2(0, 8);
  for (int i = 0; i < kBlocks; ++i, a += 34, x += 32) sums = add_block(sums, a + 2, x, from_half(*(const int16_t*)a));
  *(float*)o = fold(sums, 8);
}

KERNEL(q5_unpack32) {
  const vuint8m1_t bytes = __riscv_vle8_v_u8m1(a + 4, 16);
  const vuint8m2_t all = __riscv_vslideup(__riscv_vlmul_ext_u8m2(__riscv_vand(bytes, 15, 16)),
                                          __riscv_vlmul_ext_u8m2(__riscv_vsrl(bytes, 4, 16)), 16, 32);
  __riscv_vse8((uint8_t*)o, __riscv_vmerge(__riscv_vsub(all, 16, 32), all, __riscv_vlm_v_b4(a, 32), 32), 32);
}

KERNEL(q4k_unpack32s) {
  const uint64_t scales = *(const uint64_t*)h;
  const vuint16m4_t bytes = __riscv_vzext_vf2(__riscv_vle8_v_u8m2(a, 32), 32);
  __riscv_vse16((uint16_t*)o, __riscv_vmul(__riscv_vand(bytes, 15, 32), (uint16_t)scales, 32), 32);
  __riscv_vse16((uint16_t*)o + 32, __riscv_vmul(__riscv_vsrl(bytes, 4, 32), (uint16_t)(scales >> 16), 32), 32);
}

static uint64_t six_bit_fields(uint32_t word, uint32_t nibbles) {
  return (word & 0x3F3F3F3F) | (uint64_t)((nibbles & 0x0F0F0F0F) | (word >> 2 & 0x30303030)) << 32;
}

KERNEL(q4k_sb_dot) {
  const uint32_t* words = (const uint32_t*)a;
  const uint64_t scales = six_bit_fields(words[1], words[3]);
  vint32m8_t sums = __riscv_vmv_v_x_i32m8(0, 32);
#pragma unroll
  for (int k = 0; k < 8; ++k) {
    const vuint8m2_t bytes = __riscv_vle8_v_u8m2(a + 16 + k / 2 * 32, 32);
    const vuint8m2_t nibbles = k % 2 != 0 ? __riscv_vsrl(bytes, 4, 32) : __riscv_vand(bytes, 15, 32);
    const vint16m4_t weights = __riscv_vreinterpret_i16m4(__riscv_vwmulu(nibbles, (uint8_t)(scales >> 8 * k), 32));
    sums = __riscv_vwmacc(sums, weights, __riscv_vle16_v_i16m4(h + 32 * k, 32), 32);
  }
  const vuint64m1_t packed = __riscv_vmv_s_x_u64m1(six_bit_fields(words[2], words[3] >> 4), 1);
  const vuint64m4_t minimums = __riscv_vzext_vf8(__riscv_vlmul_trunc_u8mf2(__riscv_vreinterpret_u8m1(packed)), 8);
  const vuint64m4_t offsets = __riscv_vmul(minimums, __riscv_vle64_v_u64m4((const uint64_t*)x, 8), 8);
  sums = __riscv_vadd(sums, __riscv_vslidedown(sums, 16, 32), 32);
  __riscv_vse32((int32_t*)o, add_pairs(__riscv_vlmul_trunc_i32m4(sums)), 8);
  ((uint64_t*)o)[4] = __riscv_vmv_x(__riscv_vredsum(offsets, __riscv_vmv_s_x_u64m1(0, 1), 8));
}

KERNEL(nothing) {}

static void (*volatile kernels[])(const uint8_t*, const int16_t*, const float*, void*) = {
    f32x4_dot, f32x8_dot, f32x8_fma, f32x8_hsum,  i16x16_madd,   i16_dot,    q8blk_i16dot, i8dot32,
    i8dot32a,  i8fma32,   q8row_dot, q5_unpack32, q4k_unpack32s, q4k_sb_dot, nothing};

int main(int count, char** arguments) {
  if (count != 3) return 2;
  void (*const kernel)(const uint8_t*, const int16_t*, const float*, void*) = kernels[atoi(arguments[1])];
  for (int i = 0; i < 34 * kBlocks; ++i) codes[i] = i % 34 == 1 ? 0x38 : (uint8_t)(i * 37);
  for (int i = 0; i < 32 * kBlocks; ++i) {
    halves[i] = (int16_t)(i * 1021);
    floats[i] = (float)(i % 23 - 11) * 0.125f;
  }
  for (int calls = atoi(arguments[2]); calls > 0; --calls) kernel(codes, halves, floats, out);
  uint32_t checksum = 0;
  for (size_t i = 0; i < sizeof out; ++i) checksum = checksum * 31 + out[i];
  printf("%u\n", checksum);
  return 0;
}
