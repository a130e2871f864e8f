// selftest/opt/tail_recursion.cpp: a last call becomes a jump, also under a sum.
#include "selftest/opt/harness/pass_test.h"

// clang-format off
int main() {
  nx::expect_passes("recursion", R"(
  %c: bool = lt_s %a, 1
  br_cond %c, b1, b2
b1:
  return %b
b2:
  %h: i64 = shr_s %a, 1
  %r: i64 = call @f(%h, %a)
  %x: i64 = add %r, %b
  return %x
)", {{"call", 0}});

  // A difference does not associate.
  nx::expect_passes("recursion", R"(
  %c: bool = lt_s %a, 1
  br_cond %c, b1, b2
b1:
  return %b
b2:
  %h: i64 = shr_s %a, 1
  %r: i64 = call @f(%h, %a)
  %x: i64 = sub %b, %r
  return %x
)", {{"call", 1}});
}
// clang-format on
