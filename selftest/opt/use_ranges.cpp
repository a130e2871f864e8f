// selftest/opt/use_ranges.cpp: checks go where they cannot fail, and stay where a sum may wrap.
#include "selftest/opt/harness/pass_test.h"

// clang-format off
int main() {
  // The counter is within the bound, but the next element is not.
  nx::expect_passes("ranges", R"(
  %go: bool = lt_s 0, %a
  br_cond %go, b4, b5
b5:
  return 0
b4:
  br b1(0)
b1(%i: i64):
  %in1: bool = lt_u %i, %a
  check %in1 reason=index at 0:1:1
  %j: i64 = add %i, 1
  %in2: bool = lt_u %j, %a
  check %in2 reason=index at 0:2:1
  %i1: i64 = add %i, 1
  %more: bool = lt_s %i1, %a
  br_cond %more, b2, b3
b2:
  br b1(%i1)
b3:
  return %i1
)", {{"check", 1}, {"0:2:1", 1}});

  // `a + 1 < b` says nothing of `a` where the sum wraps.
  nx::expect_passes("ranges", R"(
  %j: i64 = add %a, 1
  %c: bool = lt_s %j, %b
  br_cond %c, b1, b2
b1:
  %d: bool = lt_s %a, %b
  check %d reason=assert
  return 1
b2:
  return 0
)", {{"check", 1}});

  // A narrow counter does wrap.
  nx::expect_passes("ranges", R"(
  %go: bool = lt_s 0, %a
  br_cond %go, b4, b5
b5:
  return 0
b4:
  br b1(0, i8 0)
b1(%i: i64, %s: i8):
  %ok: bool = gt_s %s, i8 -1
  check %ok reason=assert
  %s1: i8 = add %s, i8 1
  %i1: i64 = add %i, 1
  %more: bool = lt_s %i1, %a
  br_cond %more, b2, b3
b2:
  br b1(%i1, %s1)
b3:
  return %i1
)", {{"check", 1}});

  // A natural dividend needs no sign.
  nx::expect_passes("ranges", R"(
  %x: i64 = shr_u %a, 1
  %y: i64 = rem_s %x, 10
  %in1: bool = lt_u %y, 10
  check %in1 reason=index at 0:1:1
  %z: i64 = rem_s %b, 10
  %r: i64 = add %y, %z
  return %r
)", {{"rem_u", 1}, {"rem_s", 1}, {"check", 0}});
}
// clang-format on
