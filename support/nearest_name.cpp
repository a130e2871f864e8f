#include "support/nearest_name.h"

#include <algorithm>
#include <cctype>
#include <vector>

namespace nx {
namespace {

constexpr size_t kLongestComparedName = 128;

bool same_letter(char a, char b) { return std::tolower(static_cast<u8>(a)) == std::tolower(static_cast<u8>(b)); }

// Insertions, deletions, replacements and swaps of neighbours cost one each; case is free.
size_t edit_distance(std::string_view a, std::string_view b) {
  const size_t width = b.size() + 1;
  std::vector<size_t> cost((a.size() + 1) * width);
  for (size_t i = 0; i <= a.size(); ++i) {
    for (size_t j = 0; j <= b.size(); ++j) {
      size_t& here = cost[i * width + j];
      here = std::max(i, j);
      if (i == 0 || j == 0) continue;
      const size_t replaced = cost[(i - 1) * width + j - 1] + (same_letter(a[i - 1], b[j - 1]) ? 0 : 1);
      here = std::min({replaced, cost[(i - 1) * width + j] + 1, cost[i * width + j - 1] + 1});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        here = std::min(here, cost[(i - 2) * width + j - 2] + 1);
      }
    }
  }
  return cost.back();
}

}  // namespace

NearestName::NearestName(std::string_view misspelt) : misspelt_(misspelt), best_distance_((misspelt.size() + 1) / 3) {}

void NearestName::consider(std::string_view candidate) {
  const size_t longer = std::max(candidate.size(), misspelt_.size());
  const size_t shorter = std::min(candidate.size(), misspelt_.size());
  if (candidate == misspelt_ || longer > kLongestComparedName || longer - shorter > best_distance_) return;
  const size_t distance = edit_distance(misspelt_, candidate);
  // Capitals tell a type or a constant from a variable, so among equals one that starts alike wins.
  const auto rank = [&](std::string_view name) { return std::pair(name.substr(0, 1) != misspelt_.substr(0, 1), name); };
  if (distance < best_distance_ || (distance == best_distance_ && (best_.empty() || rank(candidate) < rank(best_)))) {
    best_ = candidate;
    best_distance_ = distance;
  }
}

}  // namespace nx
