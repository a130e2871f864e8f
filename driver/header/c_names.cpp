#include "driver/header/c_names.h"

#include <fmt/core.h>

#include <cctype>

#include "support/utf8.h"

namespace nx {
namespace {

// Keywords of C23 and C++23, and what the compilers and the headers that we include define.
constexpr std::string_view kReservedInC =
    " alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t char32_t class compl"
    " concept const consteval constexpr constinit const_cast continue co_await co_return co_yield decltype default"
    " delete do double dynamic_cast else enum explicit export extern false float for friend goto if inline int long"
    " mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public register"
    " reinterpret_cast requires restrict return short signed sizeof static static_assert static_cast struct switch"
    " template this thread_local throw true try typedef typeid typename typeof typeof_unqual union unsigned using"
    " virtual void volatile wchar_t while xor xor_eq _Alignas _Alignof _Atomic _BitInt _Bool _Complex _Generic"
    " _Imaginary _Noreturn _Pragma _Static_assert _Thread_local NULL errno linux unix std SIZE_MAX PTRDIFF_MAX"
    " PTRDIFF_MIN WCHAR_MAX WCHAR_MIN ";

bool is_reserved_in_c(const std::string& name) {
  const bool is_integer_type = (name.starts_with("int") || name.starts_with("uint")) && name.ends_with("_t");
  const bool is_integer_limit =
      (name.starts_with("INT") || name.starts_with("UINT")) && (name.ends_with("_MAX") || name.ends_with("_MIN"));
  return is_integer_type || is_integer_limit || kReservedInC.find(" " + name + " ") != std::string_view::npos;
}

}  // namespace

std::string CScope::declare(std::string_view name) {
  std::string free(name);
  while (is_reserved_in_c(free) || !taken_.insert(free).second) free += '_';
  return free;
}

std::string c_identifier(std::string_view text) {
  std::string name;
  for (size_t at = 0; at < text.size(); ++at) {
    const bool is_letter = std::isalnum(static_cast<unsigned char>(text[at])) != 0 || text[at] == '_';
    if (!is_letter && !name.empty() && !name.ends_with('_')) name += '_';
    if (is_letter) name += text[at];
    if (text[at] == '*') name += "ptr_";
    if (text[at] == '[') name += text.substr(at, 2) == "[]" ? "slice_" : "array_";
  }
  if (!text.ends_with('_') && name.ends_with('_')) name.pop_back();
  return name;
}

std::string c_comment(std::string_view text, std::string_view indent) {
  if (text.empty()) return "";
  std::string safe;
  for (size_t start = 0; start <= text.size();) {
    const size_t end = std::min(text.find('\n', start), text.size());
    if (start > 0) safe += fmt::format("{}\n{} * ", safe.ends_with('\\') ? "." : "", indent);
    for (const char letter : printable(text.substr(start, end - start))) {
      // These pairs would end the comment, start another, or begin a trigraph.
      const std::string pair{safe.empty() ? ' ' : safe.back(), letter};
      if (pair == "*/" || pair == "/*" || pair == "??") safe += ' ';
      safe += letter;
    }
    start = end + 1;
  }
  return fmt::format("{}/** {} */\n", indent, safe);
}

}  // namespace nx
