// selftest/opt/hoist.cpp: invariants leave a loop, and traps keep their order.
#include "selftest/opt/harness/pass_test.h"

// clang-format off
int main() {
  nx::expect_passes("hoist", R"(
  %go: bool = lt_s 0, %a
  br_cond %go, b4, b5
b5:
  return 0
b4:
  br b1(0)
b1(%i: i64):
  %in1: bool = lt_u %b, 8
  check %in1 reason=index at 0:1:1
  %p: ptr = gep $g, %b scale=8
  %x: i64 = load %p
  store $h, %x
  %i1: i64 = add %i, 1
  %more: bool = lt_s %i1, %a
  br_cond %more, b2, b3
b2:
  br b1(%i1)
b3:
  return %i1
)", {{"):\n  store", 1}});

  // A check does not pass another, nor the load that it guards.
  nx::expect_passes("hoist", R"(
  %go: bool = lt_s 0, %a
  br_cond %go, b4, b5
b5:
  return 0
b4:
  br b1(0)
b1(%i: i64):
  %in1: bool = lt_u %i, %b
  check %in1 reason=index at 0:1:1
  %in2: bool = lt_u %b, 8
  check %in2 reason=index at 0:2:1
  %p: ptr = gep $g, %b scale=8
  %x: i64 = load %p
  store $h, %x
  %i1: i64 = add %i, 1
  %more: bool = lt_s %i1, %a
  br_cond %more, b2, b3
b2:
  br b1(%i1)
b3:
  return %i1
)", {{"0:1:1\n  check", 1}});
}
// clang-format on
