// opt/passes.h: every pass. Each has a file of its own, which says what it does.
#pragma once

#include "opt/pass.h"

namespace nx {

Changed erase_unreachable_blocks(PassContext& context);

}  // namespace nx
