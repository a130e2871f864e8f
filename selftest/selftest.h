// selftest/selftest.h: what the self-test programs share. They use no framework, so each builds and runs at once.
#pragma once

#include <fmt/core.h>

#include <cstdlib>

namespace nx {

inline void expect_that(bool holds, const char* condition, const char* file, int line) {
  if (holds) return;
  fmt::print(stderr, "{}:{}: expected {}\n", file, line, condition);
  std::exit(1);
}

}  // namespace nx

#define NX_EXPECT(condition) ::nx::expect_that(static_cast<bool>(condition), #condition, __FILE__, __LINE__)
