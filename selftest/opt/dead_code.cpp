// selftest/opt/dead_code.cpp: what no effect needs goes, and what may trap stays.
#include "selftest/opt/harness/pass_test.h"

// clang-format off
int main() {
  // A sum that only feeds itself.
  nx::expect_passes("dead-code", R"(
  %go: bool = lt_s 0, %a
  br_cond %go, b4, b5
b5:
  return 0
b4:
  br b1(0, 1)
b1(%i: i64, %s: i64):
  %s1: i64 = mul %s, %b
  %i1: i64 = add %i, 1
  %more: bool = lt_s %i1, %a
  br_cond %more, b2, b3
b2:
  br b1(%i1, %s1)
b3:
  return %i1
)", {{"mul", 0}});

  // The check stays when its division goes.
  nx::expect_passes("dead-code", R"(
  %c: bool = ne %b, 0
  check %c reason=division
  %q: i64 = div_s %a, %b
  return %a
)", {{"div_s", 0}, {"check", 1}});
}
// clang-format on
