// driver/depfile.h: the rule with which Make and Ninja learn what an output was made from.
#pragma once

#include <optional>
#include <span>

#include "support/diagnostics.h"

namespace nx {

// Nothing, after an error, if a path cannot be spelled in a rule.
std::optional<std::string> dependency_rule(const std::string& output, std::span<const std::string> inputs,
                                           Diagnostics& diagnostics);

}  // namespace nx
