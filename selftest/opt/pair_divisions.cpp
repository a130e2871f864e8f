// selftest/opt/pair_divisions.cpp: a remainder is taken from its quotient.
#include "selftest/opt/harness/pass_test.h"

// clang-format off
int main() {
  nx::expect_passes("divisions", R"(
  %c: bool = ne %b, 0
  check %c reason=division
  %r: i64 = rem_s %a, %b
  %q: i64 = div_s %a, %b
  %u: i64 = rem_u %a, %b
  store $g, %u
  %x: i64 = xor %r, %q
  return %x
)", {{"rem_s", 0}, {"div_s", 1}, {"rem_u", 1}});
}
// clang-format on
