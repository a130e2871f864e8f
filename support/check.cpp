#include "support/check.h"

#include "support/activity.h"

namespace nx {

void throw_internal_error(fmt::string_view format, fmt::format_args arguments) {
  std::string message = fmt::vformat(format, arguments);
  describe_activity([&](std::string_view piece) { message += piece; });
  throw InternalError{std::move(message)};
}

void throw_failed_check(const char* condition, const char* file, int line) {
  internal_error("`{}` does not hold at {}:{}", condition, file, line);
}

}  // namespace nx
