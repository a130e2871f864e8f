// selftest/opt/saturate.cpp: a form that no single rule leads to is found.
#include "selftest/opt/harness/pass_test.h"

// clang-format off
int main() {
  // Both products have the varying factor.
  nx::expect_passes("saturate dead-code", R"(
  %go: bool = lt_s 0, %a
  br_cond %go, b4, b5
b5:
  return 0
b4:
  br b1(0, 0)
b1(%i: i64, %s: i64):
  %x: i64 = mul %s, %a
  %y: i64 = mul %s, %b
  %z: i64 = add %x, %i
  %s1: i64 = add %z, %y
  %i1: i64 = add %i, 1
  %more: bool = lt_s %i1, %a
  br_cond %more, b2, b3
b2:
  br b1(%i1, %s1)
b3:
  return %s1
)", {{"mul", 1}});

  // A form that is cheapest stays.
  nx::expect_passes("saturate dead-code", R"(
  %go: bool = lt_s 0, %a
  br_cond %go, b4, b5
b5:
  return 0
b4:
  br b1(0, 0)
b1(%i: i64, %s: i64):
  %x: i64 = mul %s, %s
  %s1: i64 = add %x, %i
  %i1: i64 = add %i, 1
  %more: bool = lt_s %i1, %a
  br_cond %more, b2, b3
b2:
  br b1(%i1, %s1)
b3:
  return %s1
)", {{"mul", 1}});
}
// clang-format on
