// selftest/opt/summarize.cpp: callers learn which memory a call leaves alone.
#include "selftest/opt/harness/pass_test.h"

// clang-format off
int main() {
  nx::expect_passes("forward dead-code summarize", R"(
  store $g, %a
  store $h, %b
  call @set($h)
  %u: i64 = call @get($g)
  %x: i64 = load $g
  %y: i64 = load $h
  %z: i64 = add %x, %y
  return %z
)", {{"load $g", 0}, {"load $h", 1}, {"call @get", 0}}, R"(
func @set(%p: ptr) noinline {
b0:
  store %p, 5
  return
}
func @get(%p: ptr) -> i64 noinline {
b0:
  %x: i64 = load %p
  return %x
}
)");
}
// clang-format on
