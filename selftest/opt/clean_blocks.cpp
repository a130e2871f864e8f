// selftest/opt/clean_blocks.cpp: blocks merge, and a branch that decides nothing goes.
#include "selftest/opt/harness/pass_test.h"

// clang-format off
int main() {
  // Both arms pass the same value.
  nx::expect_passes("clean", R"(
  %c: bool = lt_s %a, %b
  br_cond %c, b1, b2
b1:
  br b3(%a)
b2:
  br b3(%a)
b3(%x: i64):
  br b4(%x)
b4(%y: i64):
  return %y
)", {{"br", 0}});

  // They pass different ones.
  nx::expect_passes("clean", R"(
  %c: bool = lt_s %a, %b
  br_cond %c, b1, b2
b1:
  br b3(%a)
b2:
  br b3(%b)
b3(%x: i64):
  return %x
)", {{"br_cond", 1}});

  // Empty blocks leave the edges at the very end.
  nx::expect_passes("join-edges", R"(
  %c: bool = lt_s %a, %b
  br_cond %c, b1, b2
b1:
  br b3
b2:
  store $g, %a
  br b3
b3:
  return 0
)", {{"br b", 1}});
}
// clang-format on
