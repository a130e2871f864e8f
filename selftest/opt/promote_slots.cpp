// selftest/opt/promote_slots.cpp: fields of a slot become values, through copies and mixed widths.
#include "selftest/opt/harness/pass_test.h"

// clang-format off
int main() {
  nx::expect_passes("promote dead-code", R"(
  %p: ptr = alloca size=16 align=8
  %q: ptr = alloca size=16 align=8
  memory_fill %p, i8 0, 16
  %c: bool = lt_s %a, %b
  br_cond %c, b1, b2
b1:
  store %p, %a offset=8
  br b3
b2:
  %n: i16 = trunc %b
  store %p, %n offset=10
  br b3
b3:
  memory_copy %q, %p, 16
  memory_copy $g, %q, 16
  %x: i32 = load %q offset=8
  %y: i64 = sext %x
  return %y
)", {{"alloca", 0}, {"load", 0}});

  // Lanes of a vector.
  nx::expect_passes("promote dead-code", R"(
  %p: ptr = alloca size=16 align=16
  %v: i32x4 = load $g
  store %p, %v
  store %p, %a
  %x: i64 = load %p offset=8
  return %x
)", {{"alloca", 0}});

  // A varying index keeps the slot.
  nx::expect_passes("promote dead-code", R"(
  %p: ptr = alloca size=16 align=8
  memory_fill %p, i8 1, 16
  %i: i64 = and %a, 1
  %q: ptr = gep %p, %i scale=8
  store %q, %b
  %x: i64 = load %p
  return %x
)", {{"alloca", 1}});
}
// clang-format on
