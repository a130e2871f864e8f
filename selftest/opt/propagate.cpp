// selftest/opt/propagate.cpp: a flag that only a dead branch would set is constant.
#include "selftest/opt/harness/pass_test.h"

// clang-format off
int main() {
  nx::expect_passes("propagate simplify dead-code", R"(
  %go: bool = lt_s 0, %a
  br_cond %go, b4, b5
b5:
  return 0
b4:
  br b1(0, 0)
b1(%i: i64, %s: i64):
  %set: bool = ne %s, 0
  br_cond %set, b6, b7
b6:
  store $g, %i
  br b8(1)
b7:
  br b8(%s)
b8(%s1: i64):
  %i1: i64 = add %i, 1
  %more: bool = lt_s %i1, %a
  br_cond %more, b2, b3
b2:
  br b1(%i1, %s1)
b3:
  return %s1
)", {{"store", 0}});

  // One that changes in the second iteration is not.
  nx::expect_passes("propagate simplify dead-code", R"(
  %go: bool = lt_s 0, %a
  br_cond %go, b4, b5
b5:
  return 0
b4:
  br b1(0, 0)
b1(%i: i64, %s: i64):
  store $g, %s
  %s1: i64 = add %i, 0
  %i1: i64 = add %i, 1
  %more: bool = lt_s %i1, %a
  br_cond %more, b2, b3
b2:
  br b1(%i1, %s1)
b3:
  return %s1
)", {{"store $g, 0", 0}});
}
// clang-format on
