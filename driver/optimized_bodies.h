// driver/optimized_bodies.h: all of a module's IR at once, after the optimizer, for text IR and the interpreter.
#pragma once

#include "driver/compilation.h"

namespace nx {

// It borrows the compilation's module.
std::unique_ptr<BodyProvider> optimize_bodies(Compilation& compilation);

}  // namespace nx
