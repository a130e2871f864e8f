// driver/pass_page.h: one HTML page that shows a function's IR and control-flow graph after each pass.
#pragma once

#include "driver/compilation.h"

namespace nx {

// For the function that the options name. Nothing after an error.
std::optional<std::string> build_pass_page(Compilation& compilation);

}  // namespace nx
