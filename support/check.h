// support/check.h: broken invariants. They are the compiler's fault, never the user's, and end in exit status 70.
#pragma once

#include <fmt/core.h>

#include <string>

namespace nx {

// Thrown rather than aborting, so that a library's host survives. The message ends with the thread's activity.
struct InternalError {
  static constexpr int kExitStatus = 70;

  std::string message;
};

[[noreturn]] void throw_internal_error(fmt::string_view format, fmt::format_args arguments);
[[noreturn]] void throw_failed_check(const char* condition, const char* file, int line);

template <typename... Arguments>
[[noreturn]] void internal_error(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  throw_internal_error(format, fmt::make_format_args(arguments...));
}

}  // namespace nx

// Holds in every build, so keep it out of the hottest accessors.
#define NX_CHECK(condition) \
  (__builtin_expect(!!(condition), 1) ? void() : ::nx::throw_failed_check(#condition, __FILE_NAME__, __LINE__))
