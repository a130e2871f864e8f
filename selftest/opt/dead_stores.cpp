// selftest/opt/dead_stores.cpp: a store goes if nothing can read it.
#include "selftest/opt/harness/pass_test.h"

// clang-format off
int main() {
  nx::expect_passes("dead-stores", R"(
  store $g, %a
  store $h, %a
  store $g, %b
  return 0
)", {{"store $g", 1}, {"store $h", 1}});

  // A trap can see memory.
  nx::expect_passes("dead-stores", R"(
  store $g, %a
  %in1: bool = lt_u %a, %b
  check %in1 reason=index at 0:1:1
  store $g, %b
  return 0
)", {{"store", 2}});

  // A slot dies with its function.
  nx::expect_passes("dead-stores", R"(
  %p: ptr = alloca size=8 align=8
  store %p, %a
  %x: i64 = load %p
  store %p, %b
  return %x
)", {{"store", 1}});
}
// clang-format on
