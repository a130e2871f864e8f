// selftest/opt/rotate.cpp: the test moves to the end of the loop.
#include "selftest/opt/harness/pass_test.h"

// clang-format off
int main() {
  nx::expect_passes("rotate simplify clean", R"(
  br b1(0, 1)
b1(%i: i64, %s: i64):
  %c: bool = lt_s %i, %a
  br_cond %c, b2, b3
b2:
  %t: i64 = mul %s, 3
  %n: i64 = add %i, 1
  br b1(%n, %t)
b3:
  return %s
)", {{"br_cond", 2}, {"mul", 1}});
}
// clang-format on
