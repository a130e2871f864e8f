// backends/wasm/trees.h: which values stay on the operand stack, and which locals hold the others.
#pragma once

#include "backends/common/structure.h"
#include "backends/wasm/code.h"

namespace nx::wasm {

// Selection recurses on trees.
inline constexpr u32 kDeepestTree = 24;

// For each instruction, the root of its expression tree: it is written where the root is. A root names itself.
using Roots = SideTable<InstrId, InstrId>;
Roots form_trees(const Body& body, Structure structure, Arena& arena);

// A local for each root's result and each parameter that is used. The address of a stack slot has none.
using Locals = SideTable<ValueId, LocalId>;
Locals assign_locals(const Body& body, Structure structure, const Roots& roots, Code& code, Arena& arena);

}  // namespace nx::wasm
