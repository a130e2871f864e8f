// ir/text/spelling.h: the words of text IR that the printer and the parser share, and how small things are written.
#pragma once

#include <span>
#include <string>

#include "ir/module.h"

namespace nx::text {

// Each is in the order of its enum. An empty word is the default, which is not written.
inline constexpr std::string_view kLinkageWords[] = {"", "export", "extern"};
inline constexpr std::string_view kInliningWords[] = {"", "inline", "noinline"};
inline constexpr std::string_view kSpaceWords[] = {"", "private", "shared", "device", "uniform"};
inline constexpr std::string_view kPassingWords[] = {"", "borrowed", "result", "stack_copy"};
inline constexpr std::string_view kTypeKindWords[] = {"void", "bool",   "i8",     "i16",  "i32",  "i64",
                                                      "ptr",  "struct", "param",  "f32",  "f64",  "array",
                                                      "func", "slice",  "vector", "enum", "union"};

// What an opcode's `imm` and `aux` are called.
struct AttributeNames {
  std::string_view imm = "imm";
  std::string_view aux = "aux";
};
AttributeNames attribute_names(Op op);

constexpr bool is_name_character(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' || c == '.';
}

// In ASCII, with `\` and two hexadecimal digits for every other byte.
std::string quoted(std::string_view bytes);
// Quoted only if need be.
std::string symbol(char sigil, std::string_view name);
// With a space before it, unless it is the default.
template <typename Enum>
std::string optional_word(std::span<const std::string_view> words, Enum value) {
  const std::string_view word = words[static_cast<size_t>(value)];
  return word.empty() ? "" : " " + std::string(word);
}
// " at 0:12:5", or nothing.
std::string location_suffix(Location location);
// "(i64, ptr) -> i64". `names` is empty, or has one for each parameter.
std::string signature_text(const Signature& signature, std::span<const std::string> names = {});
// The line that declares a function, without its end.
std::string function_heading(const Module& module, FuncId id, std::span<const std::string> names = {});

}  // namespace nx::text
