#include "driver/depfile.h"

#include "driver/messages.h"

namespace nx {
namespace {

std::string path_in_rule(std::string_view path, Diagnostics& diagnostics) {
  // Make and Ninja have no escape for these in common.
  const auto has_no_escape = [](char letter) {
    return static_cast<unsigned char>(letter) < ' ' || std::string_view("\\;|=").find(letter) != std::string_view::npos;
  };
  if (std::ranges::any_of(path, has_no_escape)) {
    diagnostics.error({}, messages::kPathNotForDepfile, path).with_fix("rename it, or leave --depfile out");
  }
  std::string text;
  for (const char letter : path) {
    if (letter == '$') text += '$';
    if (letter == ' ' || letter == '#' || letter == ':') text += '\\';
    text += letter;
  }
  return text;
}

}  // namespace

std::optional<std::string> dependency_rule(const std::string& output, std::span<const std::string> inputs,
                                           Diagnostics& diagnostics) {
  std::string rule = path_in_rule(output, diagnostics) + ":";
  // With a rule of its own, an import that has been deleted does not stop Make.
  std::string empty_rules;
  for (const std::string& input : inputs) {
    const std::string path = path_in_rule(input, diagnostics);
    rule += " \\\n  " + path;
    if (&input != inputs.data()) empty_rules += "\n" + path + ":\n";
  }
  if (diagnostics.has_errors()) return std::nullopt;
  return rule + "\n" + empty_rules;
}

}  // namespace nx
