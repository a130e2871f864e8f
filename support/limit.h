// support/limit.h: a limit that the input passes where no diagnostics are at hand, while its code is being made.
#pragma once

#include <stdexcept>

#include "support/source.h"

namespace nx {

// The driver reports it as an error in the input. docs/language.md lists every limit.
struct LimitPassed : std::runtime_error {
  LimitPassed(Location location, const std::string& text, std::string_view fix)
      : std::runtime_error(text), location(location), fix(fix) {}

  Location location;
  std::string_view fix;  // a literal
};

}  // namespace nx
