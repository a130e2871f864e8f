// selftest/opt/sink.cpp: a value is computed where it is needed, but never inside another loop.
#include "selftest/opt/harness/pass_test.h"

// clang-format off
int main() {
  nx::expect_passes("sink", R"(
  %x: i64 = mul %a, %b
  %c: bool = lt_s %a, %b
  br_cond %c, b1, b2
b1:
  return %x
b2:
  return 0
)", {{"b1:\n  %x.3: i64 = mul", 1}});

  nx::expect_passes("sink", R"(
  %x: i64 = mul %a, %b
  %go: bool = lt_s 0, %a
  br_cond %go, b4, b5
b5:
  return 0
b4:
  br b1(0)
b1(%i: i64):
  store $g, %x
  %i1: i64 = add %i, 1
  %more: bool = lt_s %i1, %a
  br_cond %more, b2, b3
b2:
  br b1(%i1)
b3:
  return %i1
)", {{"):\n  store", 1}});
}
// clang-format on
