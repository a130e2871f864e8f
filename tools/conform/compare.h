// tools/conform/compare.h: compares what one case left in the interpreter and in compiled code.
#pragma once

#include "tools/conform/probes.h"

namespace nx::conform {

// The case's operands and the memory that they point at, one a line.
std::string case_text(const Probe& probe, const Case& item, std::span<const u8> noise);

// Both results, or an empty string if the two records differ in nothing but the bits of NaNs.
std::string describe_difference(const Probe& probe, const Case& item, std::string_view reference,
                                std::string_view compiled);

}  // namespace nx::conform
