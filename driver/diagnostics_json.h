// driver/diagnostics_json.h: diagnostics for other programs to read.
#pragma once

#include "support/diagnostics.h"

namespace nx {

// One object on each line.
std::string diagnostics_as_json(const Diagnostics& diagnostics, const SourceMap& sources);

}  // namespace nx
