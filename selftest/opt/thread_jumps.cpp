// selftest/opt/thread_jumps.cpp: a constant argument skips the test of it.
#include "selftest/opt/harness/pass_test.h"

// clang-format off
int main() {
  nx::expect_passes("thread simplify dead-code clean", R"(
  %c: bool = lt_s %a, %b
  br_cond %c, b1, b2
b1:
  br b3(1, %a)
b2:
  store $g, %b
  br b3(0, %b)
b3(%tag: i64, %x: i64):
  %y: i64 = mul %x, 3
  %t: bool = eq %tag, 1
  br_cond %t, b4, b5
b4:
  return %y
b5:
  %z: i64 = add %y, 1
  return %z
)", {{"br_cond", 1}});

  // Never through a loop header.
  nx::expect_passes("thread", R"(
  br b1(0)
b1(%i: i64):
  %c: bool = lt_s %i, 3
  br_cond %c, b2, b3
b2:
  %n: i64 = add %i, 1
  br b1(%n)
b3:
  return %i
)", {{"br_cond", 1}});
}
// clang-format on
