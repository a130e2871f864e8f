// ir/analysis/pointer_origins.h: which stack slot, global or parameter each pointer points into, and so its address
// space. Shading languages need the former, and PTX is faster with the latter.
//
// It looks at one body, so it runs after inlining: that is what infers a callee's pointers anew for each call.
// Cost: linear for each level of loop nesting that a pointer is carried through.
#pragma once

#include "ir/analysis/block_order.h"
#include "ir/module.h"

namespace nx {

struct PointerOrigin {
  // An `alloca`, a global's address, a parameter of the function, or null. None if the pointer comes from memory, a
  // call or a number, or if it depends on the path.
  ValueId base;
  // Generic if it is unknown or depends on the path. Pointers into two slices have no one base, but one space.
  AddressSpace space = AddressSpace::Generic;

  bool operator==(const PointerOrigin&) const = default;
};

// For the pointers of reachable blocks. Null, as in an empty slice or a `None`, agrees with every origin.
SideTable<ValueId, PointerOrigin> find_pointer_origins(const Module& module, const Body& body, const BlockOrder& order,
                                                       Arena& arena);

}  // namespace nx
