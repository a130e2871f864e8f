// frontend/lower/repack.h: reads the bytes of some values as values of other types and sizes, without memory.
// It serves enums whose payloads overlap, the C ABI's register pieces, and `bitcast`.
#pragma once

#include "frontend/lower/shapes.h"
#include "ir/builder.h"

namespace nx::front::lowering {

// A value, and where its bytes lie.
struct PlacedValue {
  u32 offset = 0;
  ValueId value;
};

// The bytes at `wanted`; those that no source covers are zero. A vector overlaps only a source of its own extent.
ValueId repack(Builder& builder, std::span<const PlacedValue> sources, Part wanted);

// The same for each of `wanted`, which lie `base` bytes into the value whose `parts` have these `values`.
Operand repack(Builder& builder, std::span<const Part> parts, const Operand& values, std::span<const Part> wanted,
               u32 base = 0);

}  // namespace nx::front::lowering
