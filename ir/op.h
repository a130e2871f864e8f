// ir/op.h: the opcodes. Their properties are in op_info.h.
#pragma once

#include "support/integers.h"

namespace nx {

enum class Op : u16 {
  None = 0,
#define NX_OP(name, number, ...) name = (number),
#include "ir/opcodes.def"
#undef NX_OP
};

}  // namespace nx
