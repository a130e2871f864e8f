// opt/analysis/accesses.h: what one instruction does to memory, as far as it shows without looking at its pointers.
#pragma once

#include "ir/body.h"
#include "ir/op_info.h"

namespace nx {

// An ordered or convergent operation may let the writes of another thread show.
inline constexpr Effects kMayChangeMemory = effects::kWrites | effects::kOrdered | effects::kConvergent;

// Of a load or store.
inline TypeId accessed_type(const Body& body, const Instr& access) {
  return access.op == Op::Load ? access.type : body.type_of(access.inline_operands[1]);
}

}  // namespace nx
