// selftest/opt/unroll.cpp: short loops are written out, and passing values along becomes renaming.
#include "selftest/opt/harness/pass_test.h"

// clang-format off
int main() {
  nx::expect_passes("unroll simplify clean", R"(
  br b1(0, %b)
b1(%i: i64, %s: i64):
  %s1: i64 = mul %s, %a
  %i1: i64 = add %i, 1
  %more: bool = lt_s %i1, 4
  br_cond %more, b2, b3
b2:
  br b1(%i1, %s1)
b3:
  return %s1
)", {{"br", 0}, {"mul", 4}});

  nx::expect_passes("repeat simplify clean", R"(
  br b1(0, %a, %b, 3, 4)
b1(%i: i64, %w: i64, %x: i64, %y: i64, %z: i64):
  %n: i64 = sub %z, %x
  %i1: i64 = add %i, 1
  %more: bool = lt_s %i1, 32
  br_cond %more, b2, b3
b2:
  br b1(%i1, %n, %w, %x, %y)
b3:
  return %n
)", {{"br_cond", 1}});
}
// clang-format on
