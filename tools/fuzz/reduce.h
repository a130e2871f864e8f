// tools/fuzz/reduce.h: makes a failing program small, after Regehr et al., "Test-Case Reduction for C Compiler Bugs".
// It knows only lines and brackets. An edit that spoils the program is simply one after which it no longer fails.
#pragma once

#include <functional>
#include <string>

namespace nx::fuzz {

std::string reduce(std::string text, const std::function<bool(const std::string&)>& still_fails);

}  // namespace nx::fuzz
