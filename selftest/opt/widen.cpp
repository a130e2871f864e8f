// selftest/opt/widen.cpp: a narrow counter that indexes is counted in 64 bits.
#include "selftest/opt/harness/pass_test.h"

// clang-format off
int main() {
  nx::expect_passes("widen dead-code", R"(
  %n: i8 = trunc %a
  br b1(i8 0)
b1(%i: i8):
  %w: i64 = zext %i
  %p: ptr = gep $g, %w scale=1
  store %p, i8 7
  %j: i8 = add %i, i8 1
  %c: bool = lt_u %j, %n
  br_cond %c, b2, b3
b2:
  br b1(%j)
b3:
  return %w
)", {{"lt_u", 0}});

  // This one wraps at once.
  nx::expect_passes("widen dead-code", R"(
  %n: i8 = trunc %a
  br b1(i8 -1)
b1(%i: i8):
  %w: i64 = zext %i
  %p: ptr = gep $g, %w scale=1
  store %p, i8 7
  %j: i8 = add %i, i8 1
  %c: bool = lt_u %j, %n
  br_cond %c, b2, b3
b2:
  br b1(%j)
b3:
  return %w
)", {{"lt_u", 1}});
}
// clang-format on
