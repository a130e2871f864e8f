// ir/trap.h: why a program stops, and how compiled code tells the runtime.
#pragma once

#include <algorithm>
#include <string_view>

#include "support/source.h"

namespace nx {

// The runtime has each reason's text under the same number.
enum class TrapReason : u8 { Index, Slice, Division, Assert, Panic, Enum, Unwrap, Step, Argument, Unreachable, Kernel };

// As text IR spells them.
inline constexpr std::string_view kTrapReasonNames[] = {"index",  "slice", "division", "assert",      "panic", "enum",
                                                        "unwrap", "step",  "argument", "unreachable", "kernel"};

// The argument of the runtime's `trap`: one constant, so that a check's cold path needs no data and no relocation.
constexpr u64 trap_site(Location location, TrapReason reason) {
  const auto field = [](u64 value, u32 bits, u32 shift) { return std::min(value, low_mask(bits)) << shift; };
  return field(location.column, 22, 0) | field(location.line, 24, 22) | field(location.file.index, 14, 46) |
         field(static_cast<u64>(reason), 4, 60);
}

}  // namespace nx
