// tools/conform/laws.h: derives a row's algebraic laws again from the reference semantics.
#pragma once

#include "tools/conform/inputs.h"

namespace nx::conform {

u32 law_count(const Laws& laws);

// A counterexample to one of the row's laws, or an empty string.
std::string refute_laws(const Instance& instance, Inputs& inputs);

}  // namespace nx::conform
