// selftest/opt/simplify.cpp: equal expressions become one, and decided branches go.
#include "selftest/opt/harness/pass_test.h"

// clang-format off
int main() {
  // An expression equals its commuted twin.
  nx::expect_passes("simplify dead-code", R"(
  %x: i64 = mul %a, %b
  %y: i64 = mul %b, %a
  %z: i64 = sub %x, %y
  return %z
)", {{"mul", 0}, {"return 0", 1}});

  // A branch decides the same test below it, but not after the join.
  nx::expect_passes("simplify clean", R"(
  %c: bool = lt_s %a, %b
  br_cond %c, b1, b2
b1:
  %d: bool = lt_s %a, %b
  check %d reason=assert
  br b3
b2:
  br b3
b3:
  check %c reason=panic
  return %a
)", {{"reason=assert", 0}, {"reason=panic", 1}});

  // A sibling does not dominate.
  nx::expect_passes("simplify", R"(
  %c: bool = lt_s %a, %b
  br_cond %c, b1, b2
b1:
  %x: i64 = mul %a, %b
  return %x
b2:
  %y: i64 = mul %a, %b
  return %y
)", {{"mul", 2}});
}
// clang-format on
