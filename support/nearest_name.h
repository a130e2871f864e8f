// support/nearest_name.h: finds the name that a misspelt one was meant to be.
#pragma once

#include <string>
#include <string_view>

#include "support/integers.h"

namespace nx {

class NearestName {
 public:
  explicit NearestName(std::string_view misspelt);

  // Of equally near candidates the alphabetically first wins, so the order of the calls does not matter.
  void consider(std::string_view candidate);
  // Empty when nothing was near enough to be a likely typo.
  const std::string& best() const { return best_; }

 private:
  std::string misspelt_;
  std::string best_;
  size_t best_distance_;
};

}  // namespace nx
