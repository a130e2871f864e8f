#include "support/check.h"

namespace nx {

void throw_internal_error(fmt::string_view format, fmt::format_args arguments) {
  throw InternalError{fmt::vformat(format, arguments)};
}

void throw_failed_check(const char* condition, const char* file, int line) {
  internal_error("`{}` does not hold at {}:{}", condition, file, line);
}

}  // namespace nx
