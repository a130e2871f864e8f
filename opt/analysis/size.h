// opt/analysis/size.h: roughly how many machine instructions some IR becomes, for the passes that copy code.
#pragma once

#include "ir/body.h"

namespace nx {

inline u32 code_size(const Instr& instr) {
  switch (instr.op) {
    case Op::Alloca:
    case Op::Gep:
    case Op::Trunc:
    case Op::Br:
    case Op::Return:
    case Op::Unreachable: return 0;
    case Op::Call:
    case Op::CallIndirect:
    case Op::MemoryCopy:
    case Op::MemoryFill: return 2 + instr.operand_count;
    default: return 1;
  }
}

// Stops counting once it is past `limit`.
inline u32 code_size(const Body& body, std::span<const BlockId> blocks, u32 limit = ~u32{0}) {
  u32 size = 0;
  for (const BlockId block : blocks) {
    size += body[block].cases.size;
    for (const InstrId id : body.instrs_in(block)) {
      size += code_size(body[id]);
      if (size > limit) return size;
    }
  }
  return size;
}

}  // namespace nx
