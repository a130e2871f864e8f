// regalloc/global_ranges.h: the live ranges of values that are used outside the block that defines them.
#pragma once

#include "regalloc/liveness.h"

namespace nx {

// `distant_uses` are the indices of such uses in `liveness.mentions`, in order. Sets those values' `ranges`.
void find_global_ranges(const Flow& flow, std::span<const u32> distant_uses, Liveness& liveness, Arena& arena);

}  // namespace nx
