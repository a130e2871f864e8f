// selftest/opt/step_counters.cpp: an access after the step uses the new count.
#include "selftest/opt/harness/pass_test.h"

// clang-format off
int main() {
  nx::expect_passes("step dead-code", R"(
  br b1(0)
b1(%i: i64):
  %n: i64 = add %i, 1
  %c: bool = lt_u %n, %a
  check %c reason=index
  %p: ptr = gep $g, %i scale=4
  %x: i32 = load %p offset=4
  %more: bool = gt_s %x, i32 0
  br_cond %more, b2, b3
b2:
  br b1(%n)
b3:
  return %n
)", {{"offset", 0}, {"gep $g, %n", 1}});
}
// clang-format on
