// selftest/opt/pack.cpp: adjacent loads, sums and stores become one each, unless a store may change a later load.
#include <fmt/core.h>

#include "selftest/opt/harness/pass_test.h"

namespace {

std::string two_sums_stored_at(std::string_view out) {
  return fmt::format(R"(
  %x0: i64 = load $g
  %y0: i64 = load $g offset=32
  %s0: i64 = add %x0, %y0
  %out: ptr = {}
  store %out, %s0
  %x1: i64 = load $g offset=8
  %y1: i64 = load $g offset=40
  %s1: i64 = add %y1, %x1
  store %out, %s1 offset=8
  return %a
)",
                     out);
}

}  // namespace

int main() {
  nx::expect_passes("pack dead-code", two_sums_stored_at("gep $h"), {{"vadd", 1}, {"load", 2}, {"store", 1}});
  nx::expect_passes("pack dead-code", two_sums_stored_at("gep $g offset=8"), {{"vadd", 0}, {"store", 2}});
}
