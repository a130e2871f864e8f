// driver/header/c_names.h: Nx names and comments, made safe for a header that is read as C and as C++.
#pragma once

#include <set>
#include <string>

namespace nx {

// The names of one scope.
class CScope {
 public:
  // The name itself where it is free; else with underscores after it.
  std::string declare(std::string_view name);
  bool holds(const std::string& name) const { return taken_.contains(name); }

 private:
  std::set<std::string> taken_;
};

// `Pair<i64, []u8>` becomes `Pair_i64_slice_u8`.
std::string c_identifier(std::string_view text);

// Whole lines, or nothing for an empty text.
std::string c_comment(std::string_view text, std::string_view indent = "");

}  // namespace nx
