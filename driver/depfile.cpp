#include "driver/depfile.h"

#include <algorithm>

#include "driver/messages.h"

namespace nx {
namespace {

// Make drops it before it looks at a name.
std::string_view without_dot_folder(std::string_view path) {
  while (path.starts_with("./")) path.remove_prefix(std::min(path.find_first_not_of('/', 1), path.size()));
  return path;
}

// Make and Ninja have no escape in common for these characters, for a home folder or for a member of an archive.
bool can_stand_in_rule(std::string_view path) {
  const auto has_no_escape = [](char letter) {
    return static_cast<u8>(letter) < ' ' || std::string_view("\\;|=").find(letter) != std::string_view::npos;
  };
  return std::ranges::none_of(path, has_no_escape) && !without_dot_folder(path).starts_with('~') &&
         !path.ends_with(')');
}

// Before the colon, Make also knows patterns, groups, and special targets such as `.IGNORE` and `.c.o`.
bool can_be_target(std::string_view path) {
  const std::string_view name = without_dot_folder(path);
  const bool is_special = name.starts_with('.') && name.find('/') == std::string_view::npos;
  return !is_special && path.find('%') == std::string_view::npos && !path.ends_with('&');
}

std::string path_in_rule(std::string_view path) {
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
  const auto refuse = [&](const std::string& path) {
    diagnostics.error({}, messages::kPathNotForDepfile, path).with_fix("rename it, or leave --depfile out");
    return std::nullopt;
  };
  if (!can_stand_in_rule(output)) return refuse(output);
  std::string rule = path_in_rule(output) + ":";
  // With a rule of its own, an import that has been deleted does not stop Make.
  std::string empty_rules;
  for (const std::string& input : inputs) {
    if (!can_stand_in_rule(input)) return refuse(input);
    rule += " \\\n  " + path_in_rule(input);
    if (&input != inputs.data() && can_be_target(input)) empty_rules += "\n" + path_in_rule(input) + ":\n";
  }
  return rule + "\n" + empty_rules;
}

}  // namespace nx
