// selftest/opt/inline.cpp: small callees are copied, unless they are marked or need features that the caller lacks.
#include "selftest/opt/harness/pass_test.h"

// clang-format off
int main() {
  nx::expect_passes("inline summarize", R"(
  %x: i64 = call @small(%a)
  %y: i64 = call @marked(%x)
  %z: i64 = call @wide(%y)
  return %z
)", {{"call @small", 0}, {"call @marked", 1}, {"call @wide", 1}}, R"(
func @small(%x: i64) -> i64 {
b0:
  %c: bool = lt_s %x, 9
  br_cond %c, b1, b2
b1:
  return 9
b2:
  return %x
}
func @marked(%x: i64) -> i64 noinline {
b0:
  return %x
}
func @wide(%x: i64) -> i64 inline features="+sha" {
b0:
  return %x
}
)");

  // A small recursive function takes in its own body.
  nx::expect_passes("summarize self-inline", R"(
  %c: bool = lt_s %a, 1
  br_cond %c, b1, b2
b1:
  return %b
b2:
  %h: i64 = shr_s %a, 1
  %r: i64 = call @f(%h, %b)
  %x: i64 = sub %a, %r
  return %x
)", {{"shr_s", 3}, {"call", 1}});
}
// clang-format on
