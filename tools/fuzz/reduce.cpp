#include "tools/fuzz/reduce.h"

#include <algorithm>
#include <vector>

namespace nx::fuzz {
namespace {

constexpr size_t kNowhere = std::string::npos;

class Reducer {
 public:
  Reducer(std::string text, const std::function<bool(const std::string&)>& still_fails)
      : text_(std::move(text)), still_fails_(still_fails) {}

  std::string run() && {
    for (size_t size = kNowhere; text_.size() < size;) {
      size = text_.size();
      for (const size_t count : {8, 1}) drop_statements(count);
      unwrap_blocks();
      if (text_.size() == size) simplify_expressions();
    }
    return std::move(text_);
  }

 private:
  bool try_replacing(size_t begin, size_t end, const std::string& replacement) {
    if (replacement.size() >= end - begin) return false;
    std::string changed = text_.substr(0, begin) + replacement + text_.substr(end);
    if (!still_fails_(changed)) return false;
    text_ = std::move(changed);
    return true;
  }

  // The start of the line before `at`, which is the start of a line and not the first.
  size_t line_before(size_t at) const { return at < 2 ? 0 : text_.rfind('\n', at - 2) + 1; }

  // Past the line end after which all braces that open from `at` on are closed. Nowhere if another closes first.
  size_t statement_end(size_t at) const {
    for (int depth = 0; at < text_.size() && depth >= 0; ++at) {
      depth += text_[at] == '{' ? 1 : text_[at] == '}' ? -1 : 0;
      if (text_[at] == '\n' && depth == 0) return at + 1;
    }
    return kNowhere;
  }

  // From the last line to the first, since uses have to go before their declarations can.
  void drop_statements(size_t count) {
    for (size_t at = text_.size(); at > 0;) {
      for (size_t i = 0; i < count && at > 0; ++i) at = line_before(at);
      size_t end = at;
      for (size_t i = 0; i < count && statement_end(end) != kNowhere; ++i) end = statement_end(end);
      try_replacing(at, end, "");
    }
  }

  void unwrap_blocks() {
    for (size_t at = text_.size(); at > 0;) {
      at = line_before(at);
      const size_t end = statement_end(at);
      const size_t inside = text_.find('\n', at) + 1;
      if (end != kNowhere && end > inside) try_replacing(at, end, text_.substr(inside, line_before(end) - inside));
    }
  }

  size_t closing_parenthesis(size_t at) const {
    for (int depth = 0; at < text_.size(); ++at) {
      depth += text_[at] == '(' ? 1 : text_[at] == ')' ? -1 : 0;
      if (depth == 0) return at;
    }
    return kNowhere;
  }

  // Constants, and the names and parenthesized parts inside, shortest first.
  std::vector<std::string> replacements(size_t open, size_t close) const {
    constexpr size_t kMostTried = 12;
    constexpr std::string_view kNameCharacters = "abcdefghijklmnopqrstuvwxyz_0123456789";
    std::vector<std::string> found{"0", "1", "true", "false"};
    for (size_t at = open + 1; at < close; ++at) {
      if (text_[at] == '(') found.push_back(text_.substr(at, closing_parenthesis(at) + 1 - at));
      const size_t end = text_.find_first_not_of(kNameCharacters, at);
      if (end == at) continue;
      if (std::isdigit(text_[end - 1]) != 0) found.push_back(text_.substr(at, end - at));
      at = end - 1;
    }
    std::sort(found.begin(), found.end(), [](const std::string& a, const std::string& b) {
      return std::pair(a.size(), a) < std::pair(b.size(), b);
    });
    found.erase(std::unique(found.begin(), found.end()), found.end());
    // The longest are the operands, and the likeliest to hold the fault.
    if (found.size() > 2 * kMostTried) found.erase(found.begin() + kMostTried, found.end() - kMostTried);
    return found;
  }

  void simplify_expressions() {
    for (size_t open = text_.find('('); open != kNowhere; open = text_.find('(', open + 1)) {
      const size_t close = closing_parenthesis(open);
      const bool is_call =
          open > 0 && (std::isalnum(text_[open - 1]) != 0 || text_[open - 1] == '>' || text_[open - 1] == ')');
      if (close == kNowhere || is_call) continue;
      for (const std::string& replacement : replacements(open, close)) {
        if (try_replacing(open, close + 1, replacement)) break;
      }
    }
  }

  std::string text_;
  const std::function<bool(const std::string&)>& still_fails_;
};

}  // namespace

std::string reduce(std::string text, const std::function<bool(const std::string&)>& still_fails) {
  return Reducer(std::move(text), still_fails).run();
}

}  // namespace nx::fuzz
