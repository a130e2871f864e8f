// selftest/opt/reassociate.cpp: invariant terms are added first, so that they can be hoisted.
#include "selftest/opt/harness/pass_test.h"

// clang-format off
int main() {
  nx::expect_passes("reassociate dead-code hoist", R"(
  %go: bool = lt_s 0, %a
  br_cond %go, b4, b5
b5:
  return 0
b4:
  br b1(0, 0)
b1(%i: i64, %s: i64):
  %x: i64 = xor %s, %a
  %y: i64 = xor %x, %i
  %s1: i64 = xor %y, %b
  %i1: i64 = add %i, 1
  %more: bool = lt_s %i1, %a
  br_cond %more, b2, b3
b2:
  br b1(%i1, %s1)
b3:
  return %s1
)", {{"xor %a.0, %b.1", 1}, {"xor", 3}});
}
// clang-format on
