// opt/kept_bodies.h: the callee's half of inlining. inline.cpp has the caller's.
#pragma once

#include "opt/pass.h"

namespace nx {

// Measures the function, and keeps a copy of its body if some caller may inline it.
void keep_for_inlining(PassContext& context, Callee& callee);

}  // namespace nx
