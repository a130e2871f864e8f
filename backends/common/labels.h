// backends/common/labels.h: places in one function's code, and the jump tables that lead to them.
#pragma once

#include "backends/common/function_code.h"

namespace nx {

using Label = Id<struct LabelTag>;

// The four bytes at `entry` in the constants are to hold the distance from `table`, also there, to the label.
struct TableEntry {
  static constexpr u32 kBytes = 4;

  u32 table = 0;
  u32 entry = 0;
  Label target;

  Relocation relocation(FuncId function, u32 target_offset) const {
    return {entry,
            RelocationKind::Relative32,
            {SymbolRef::Kind::Function, function.index},
            i64{target_offset} + entry - table};
  }
};

}  // namespace nx
