// selftest/opt/vectorize.cpp: vector loops leave the memory, the result and the traps of the scalar ones.
#include <fmt/core.h>

#include "selftest/opt/harness/pass_test.h"

namespace {

// Adds up `$g[i] + i` in 32-bit lanes, and stores it at `%out[i]`, for 1 to 128 turns. The check allows 48.
std::string loop_storing_at(std::string_view out) {
  return fmt::format(R"(
  %n: i64 = and %a, 127
  %shift: i64 = and %b, 63
  %out: ptr = {}
  br b1(0, i32 7)
b1(%i: i64, %sum: i32):
  %fits: bool = lt_u %i, 48
  check %fits reason=index
  %p: ptr = gep $g, %i scale=4
  %x: i32 = load %p
  %short: i32 = trunc %i
  %y: i32 = add %x, %short
  %q: ptr = gep %out, %i scale=4
  store %q, %y
  %sum1: i32 = add %sum, %y
  %i1: i64 = add %i, 1
  %more: bool = lt_s %i1, %n
  br_cond %more, b2, b3
b2:
  br b1(%i1, %sum1)
b3:
  %wide: i64 = sext %sum1
  %result: i64 = add %wide, %i
  return %result
)",
                     out);
}

}  // namespace

int main() {
  nx::expect_passes("vectorize", loop_storing_at("gep $h"), {{"remainder", 1}, {"ptr_to_int", 0}});
  nx::expect_passes("vectorize", loop_storing_at("gep $g, %shift scale=1"), {{"remainder", 1}, {"ptr_to_int", 2}});
  // Each turn reads what the one before it stored.
  nx::expect_passes("vectorize", loop_storing_at("gep $g offset=4"), {{"remainder", 0}});
}
