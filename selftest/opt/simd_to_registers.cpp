// selftest/opt/simd_to_registers.cpp: an accumulator that intrinsics update in a stack slot becomes a value.
#include "selftest/opt/harness/pass_test.h"

// clang-format off
int main() {
  nx::expect_passes("simd promote dead-code", R"(
  %sums: ptr = alloca size=32 align=2
  simd_vbroadcast_i16_x16 %a, %sums
  simd_vsadd_i16_x16 %sums, $g, %sums
  simd_vsra_i16_x16 %sums, %b, %sums
  i16x16_madd %sums, $g, $h
  %total: i64 = simd_vreduce_sum_i32_x8 %sums
  return %total
)", {{"alloca", 0}, {"simd_", 0}, {"vadd_sat_s", 1}});
}
// clang-format on
