// selftest/opt/unroll_nests.cpp: loops with merge points are written out, and the array that they index is promoted.
#include "selftest/opt/harness/pass_test.h"

// clang-format off
int main() {
  nx::expect_passes("nests", R"(
  %sums: ptr = alloca size=32 align=8
  memory_fill %sums, i8 0, 32
  br b1(8)
b1(%factor: i64) merge=b6:
  %goes_on: bool = gt_s %factor, 0
  br_cond %goes_on, b2, b6
b2:
  br b3(0)
b3(%i: i64) merge=b5:
  %more: bool = lt_s %i, 4
  br_cond %more, b4, b5
b4:
  %place: ptr = gep %sums, %i scale=8
  %old: i64 = load %place
  %product: i64 = mul %old, %a
  %new: i64 = add %product, %factor
  store %place, %new
  %next: i64 = add %i, 1
  br b3(%next)
b5:
  %half: i64 = shr_u %factor, 1
  br b1(%half)
b6:
  %last: i64 = load %sums offset=24
  return %last
)", {{"br_cond", 0}, {"alloca", 0}, {"merge", 0}});

  // A second way out leaves the turns unknown.
  nx::expect_passes("nests", R"(
  br b1(0)
b1(%i: i64) merge=b6:
  %more: bool = lt_s %i, 4
  br_cond %more, b2, b5
b2:
  %found: bool = eq %i, %a
  br_cond %found, b4, b3
b3:
  %next: i64 = add %i, 1
  br b1(%next)
b4:
  br b6(%i)
b5:
  br b6(%b)
b6(%result: i64):
  return %result
)", {{"br_cond", 2}});
}
// clang-format on
