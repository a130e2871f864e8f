// selftest/opt/idioms.cpp: loops that fill, copy or only count go.
#include "selftest/opt/harness/pass_test.h"

// clang-format off
int main() {
  nx::expect_passes("idioms dead-code", R"(
  %go: bool = lt_s 0, %a
  br_cond %go, b4, b5
b5:
  return 0
b4:
  br b1(0)
b1(%i: i64):
  %p: ptr = gep $g, %i scale=8
  store %p, 0
  %i1: i64 = add %i, 1
  %more: bool = lt_s %i1, %a
  br_cond %more, b2, b3
b2:
  br b1(%i1)
b3:
  return %i1
)", {{"memory_fill", 1}, {"store", 0}});

  nx::expect_passes("idioms dead-code", R"(
  %go: bool = lt_s 0, %a
  br_cond %go, b4, b5
b5:
  return 0
b4:
  br b1(0)
b1(%i: i64):
  %p: ptr = gep $g, %i scale=8
  %q: ptr = gep $h, %i scale=8
  %x: i64 = load %q
  store %p, %x
  %i1: i64 = add %i, 1
  %more: bool = lt_s %i1, %a
  br_cond %more, b2, b3
b2:
  br b1(%i1)
b3:
  return %i1
)", {{"memory_copy", 1}});

  // A copy onto itself smears, which `memory_copy` does not.
  nx::expect_passes("idioms", R"(
  %go: bool = lt_s 0, %a
  br_cond %go, b4, b5
b5:
  return 0
b4:
  br b1(0)
b1(%i: i64):
  %p: ptr = gep $g, %i scale=8
  %x: i64 = load %p
  store %p, %x offset=8
  %i1: i64 = add %i, 1
  %more: bool = lt_s %i1, %a
  br_cond %more, b2, b3
b2:
  br b1(%i1)
b3:
  return %i1
)", {{"memory_copy", 0}});

  nx::expect_passes("idioms dead-code", R"(
  %go: bool = lt_s 0, %a
  br_cond %go, b4, b5
b5:
  return 0
b4:
  br b1(0, 0)
b1(%i: i64, %s: i64):
  %s1: i64 = add %s, %b
  %i1: i64 = add %i, 1
  %more: bool = lt_s %i1, %a
  br_cond %more, b2, b3
b2:
  br b1(%i1, %s1)
b3:
  return %s1
)", {{"br_cond", 1}});
}
// clang-format on
