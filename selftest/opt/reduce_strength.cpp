// selftest/opt/reduce_strength.cpp: products and wide strides step with the loop.
#include "selftest/opt/harness/pass_test.h"

// clang-format off
int main() {
  nx::expect_passes("strength dead-code", R"(
  %go: bool = lt_s 0, %a
  br_cond %go, b4, b5
b5:
  return 0
b4:
  br b1(0, 0)
b1(%i: i64, %s: i64):
  %x: i64 = mul %i, %b
  %s1: i64 = xor %s, %x
  %i1: i64 = add %i, 1
  %more: bool = lt_s %i1, %a
  br_cond %more, b2, b3
b2:
  br b1(%i1, %s1)
b3:
  return %s1
)", {{"mul", 0}});

  // The pointer also ends the loop.
  nx::expect_passes("strength dead-code", R"(
  %go: bool = lt_s 0, %a
  br_cond %go, b4, b5
b5:
  return 0
b4:
  br b1(0)
b1(%i: i64):
  %p: ptr = gep $g, %i scale=24
  store %p, %b
  %i1: i64 = add %i, 1
  %more: bool = lt_s %i1, %a
  br_cond %more, b2, b3
b2:
  br b1(%i1)
b3:
  return 1
)", {{"scale=24", 0}, {"= ne ", 1}});
}
// clang-format on
