// ir/target/vector_costs.h: what operations cost, for deciding between scalar and vector code. The unit is one simple
// instruction, of which a processor runs about four in a cycle.
#pragma once

#include "ir/target/legality.h"

namespace nx {

// How long a float addition or multiplication takes when each waits for the one before.
inline constexpr u32 kFloatLatencyCost = 12;

// `has_constant` says that the second operand is a constant.
u32 scalar_cost(Op op, bool has_constant);
// With its expansion and splitting, where the target needs those.
u32 vector_cost(const Target& target, Operation operation, bool has_constant);

// The width in bytes that a loop's widest lanes should fill.
u32 preferred_loop_bytes(const Target& target);

}  // namespace nx
