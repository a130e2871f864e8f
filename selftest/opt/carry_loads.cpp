// selftest/opt/carry_loads.cpp: an element passes from one iteration to the next in a register.
#include "selftest/opt/harness/pass_test.h"

// clang-format off
int main() {
  nx::expect_passes("carry", R"(
  %go: bool = lt_s 0, %a
  br_cond %go, b4, b5
b5:
  return 0
b4:
  br b1(0)
b1(%i: i64):
  %p: ptr = gep $g, %i scale=8
  %x: i64 = load %p
  %y: i64 = add %x, %b
  store %p, %y offset=8
  %i1: i64 = add %i, 1
  %more: bool = lt_s %i1, %a
  br_cond %more, b2, b3
b2:
  br b1(%i1)
b3:
  return %i1
)", {{"):\n  %p", 1}, {"load $g", 1}});

  // Not if another store may reach it.
  nx::expect_passes("carry", R"(
  %go: bool = lt_s 0, %a
  br_cond %go, b4, b5
b5:
  return 0
b4:
  br b1(0)
b1(%i: i64):
  %p: ptr = gep $g, %i scale=8
  %x: i64 = load %p
  %y: i64 = add %x, %b
  store %p, %y offset=8
  store $g, 5 offset=16
  %i1: i64 = add %i, 1
  %more: bool = lt_s %i1, %a
  br_cond %more, b2, b3
b2:
  br b1(%i1)
b3:
  return %i1
)", {{"load $g", 0}});
}
// clang-format on
