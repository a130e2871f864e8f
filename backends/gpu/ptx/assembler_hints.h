// backends/gpu/ptx/assembler_hints.h: where NVIDIA's assembler makes slow or wrong code unless the PTX steers it.
#pragma once

#include "backends/gpu/prepare.h"
#include "ir/analysis/loops.h"
#include "ir/analysis/pointer_origins.h"

namespace nx::gpu {

// Such a loop must not be unrolled: ptxas 13.0 gives `while p != start + 36` more turns than it has.
bool ends_at_equality(const Body& body, const LoopForest& loops, LoopId loop);

// Such a kernel should get all the registers that it can use. To save some, the assembler makes loads wait for each
// other.
bool has_many_loads_in_a_loop(const Body& body, const LoopForest& loops,
                              const SideTable<ValueId, PointerOrigin>& origins);

// The block's instructions. The assembler moves no load above a check, and a store waits for its value. So a store goes
// after the checks and the loads of read-only memory that follow it, and those loads are then under way together.
std::vector<InstrId> with_stores_postponed(const PreparedKernel& kernel,
                                           const SideTable<ValueId, PointerOrigin>& origins, BlockId block);

}  // namespace nx::gpu
