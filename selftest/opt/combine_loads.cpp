// selftest/opt/combine_loads.cpp: neighbouring bytes are loaded at once.
#include "selftest/opt/harness/pass_test.h"

// clang-format off
int main() {
  // Little-endian.
  nx::expect_passes("combine dead-code", R"(
  %x: i8 = load $g offset=3
  %y: i8 = load $g offset=4
  %u: i64 = zext %x
  %v: i64 = zext %y
  %w: i64 = shl %v, 8
  %r: i64 = or %u, %w
  return %r
)", {{"load", 1}, {"bswap", 0}});

  // Big-endian.
  nx::expect_passes("combine dead-code", R"(
  %x: i8 = load $g offset=5
  %y: i8 = load $g offset=4
  %u: i64 = zext %x
  %v: i64 = zext %y
  %w: i64 = shl %v, 8
  %r: i64 = or %u, %w
  return %r
)", {{"load", 1}, {"bswap", 1}});

  // Not across a store.
  nx::expect_passes("combine dead-code", R"(
  %x: i8 = load $g offset=3
  store $g, %a
  %y: i8 = load $g offset=4
  %u: i64 = zext %x
  %v: i64 = zext %y
  %w: i64 = shl %v, 8
  %r: i64 = or %u, %w
  return %r
)", {{"load", 2}});
}
// clang-format on
