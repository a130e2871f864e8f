// selftest/opt/if_convert.cpp: a little arithmetic is selected, and effects are not.
#include "selftest/opt/harness/pass_test.h"

// clang-format off
int main() {
  nx::expect_passes("if-convert", R"(
  %c: bool = lt_s %a, %b
  br_cond %c, b1, b2
b1:
  %x: i64 = xor %a, 5
  br b3(%x)
b2:
  br b3(%b)
b3(%r: i64):
  return %r
)", {{"br_cond", 0}, {"select", 1}});

  nx::expect_passes("if-convert", R"(
  %c: bool = lt_s %a, %b
  br_cond %c, b1, b2
b1:
  %x: i64 = load $g
  br b3(%x)
b2:
  br b3(%b)
b3(%r: i64):
  return %r
)", {{"br_cond", 1}});

  // Two bounds become one test.
  nx::expect_passes("if-convert dead-code", R"(
  %c: bool = gt_s %a, 2
  br_cond %c, b1, b3
b1:
  %d: bool = lt_s %a, 32
  br_cond %d, b2, b3
b2:
  store $g, %b
  return 1
b3:
  return 0
)", {{"br_cond", 1}, {"lt_u", 1}});
}
// clang-format on
