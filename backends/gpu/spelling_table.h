// backends/gpu/spelling_table.h: makes a language's spellings from rows that serve several types or languages.
#pragma once

#include <deque>

#include "backends/gpu/dispatch.h"

namespace nx::gpu {

inline constexpr TypeId kIntegerTypes[] = {kI8, kI16, kI32, kI64};
inline constexpr TypeId kFloatTypes[] = {kF32, kF64};

class SpellingTable {
 public:
  void add(std::span<const Spelling> rows) { rows_.insert(rows_.end(), rows.begin(), rows.end()); }
  void add(Op op, std::string text, TypeId type = {}, TypeId result = {}) {
    rows_.push_back({op, texts_.emplace_back(std::move(text)), type, result});
  }
  std::span<const Spelling> rows() const { return rows_; }

 private:
  std::vector<Spelling> rows_;
  std::deque<std::string> texts_;
};

inline std::string with_replaced(std::string_view text, std::string_view mark, std::string_view replacement) {
  std::string result;
  for (size_t at = text.find(mark); at != std::string_view::npos; at = text.find(mark)) {
    result.append(text.substr(0, at)).append(replacement);
    text.remove_prefix(at + mark.size());
  }
  return result.append(text);
}

// `<n>` becomes the number of bits, and `<m>` one less.
inline std::string with_width(std::string_view text, u32 bits) {
  return with_replaced(with_replaced(text, "<n>", std::to_string(bits)), "<m>", std::to_string(bits - 1));
}

}  // namespace nx::gpu
