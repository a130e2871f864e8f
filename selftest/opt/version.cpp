// selftest/opt/version.cpp: a test before the loop stands for its checks, with a checked copy for when it fails.
#include "selftest/opt/harness/pass_test.h"

// clang-format off
int main() {
  // Rising.
  nx::expect_passes("version", R"(
  %go: bool = lt_s 0, %a
  br_cond %go, b4, b5
b5:
  return 0
b4:
  br b1(0)
b1(%i: i64):
  %j: i64 = add %i, %b
  %in1: bool = lt_u %j, 32
  check %in1 reason=index at 0:1:1
  %p: ptr = gep $g, %j scale=8
  store %p, %i
  %i1: i64 = add %i, 1
  %more: bool = lt_s %i1, %a
  br_cond %more, b2, b3
b2:
  br b1(%i1)
b3:
  return %i1
)", {{"check", 1}, {"store", 2}});

  // Falling.
  nx::expect_passes("version", R"(
  %go: bool = lt_s 0, %a
  br_cond %go, b4, b5
b5:
  return 0
b4:
  br b1(0)
b1(%i: i64):
  %j: i64 = sub %b, %i
  %in1: bool = lt_u %j, 32
  check %in1 reason=index at 0:1:1
  %p: ptr = gep $g, %j scale=8
  store %p, %i
  %i1: i64 = add %i, 1
  %more: bool = lt_s %i1, %a
  br_cond %more, b2, b3
b2:
  br b1(%i1)
b3:
  return %i1
)", {{"check", 1}, {"store", 2}});

  // By a step that is not known.
  nx::expect_passes("version", R"(
  %go: bool = lt_s 0, %a
  br_cond %go, b4, b5
b5:
  return 0
b4:
  br b1(0)
b1(%i: i64):
  %j: i64 = mul %i, %b
  %in1: bool = lt_u %j, 32
  check %in1 reason=index at 0:1:1
  %p: ptr = gep $g, %j scale=8
  store %p, %i
  %i1: i64 = add %i, 1
  %more: bool = lt_s %i1, %a
  br_cond %more, b2, b3
b2:
  br b1(%i1)
b3:
  return %i1
)", {{"check", 1}, {"store", 2}});
}
// clang-format on
