// selftest/opt/forward_loads.cpp: a load takes what was stored, across joins and round loops.
#include "selftest/opt/harness/pass_test.h"

// clang-format off
int main() {
  nx::expect_passes("forward", R"(
  %c: bool = lt_s %a, %b
  br_cond %c, b1, b2
b1:
  store $g, %a
  br b3
b2:
  store $g, %b
  store $h, %a
  br b3
b3:
  %x: i64 = load $g
  return %x
)", {{"load", 0}});

  nx::expect_passes("forward", R"(
  store $g, %b
  %go: bool = lt_s 0, %a
  br_cond %go, b4, b5
b5:
  return 0
b4:
  br b1(0)
b1(%i: i64):
  %x: i64 = load $g
  %y: i64 = add %x, %i
  store $g, %y
  %i1: i64 = add %i, 1
  %more: bool = lt_s %i1, %a
  br_cond %more, b2, b3
b2:
  br b1(%i1)
b3:
  return %i1
)", {{"load", 0}});

  // A store that may overlap is in the way.
  nx::expect_passes("forward", R"(
  store $g, %a
  %i: i64 = and %b, 15
  %p: ptr = gep $g, %i scale=1
  store %p, i8 1
  %x: i64 = load $g
  return %x
)", {{"load", 1}});

  // Its range shows that it does not.
  nx::expect_passes("ranges forward", R"(
  store $g, %a
  %i: i64 = and %b, 15
  %p: ptr = gep $g, %i scale=1
  store %p, i8 1 offset=8
  %x: i64 = load $g
  return %x
)", {{"load", 0}});
}
// clang-format on
