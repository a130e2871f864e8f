// opt/memory/parts.h: does in registers what storing a value and loading some of its bytes would do.
#pragma once

#include "ir/builder.h"

namespace nx {

// The same bytes as another type of that size.
ValueId reinterpret(Builder& builder, ValueId value, TypeId type);
// In these two, a part of a vector is a scalar at a multiple of its size.
ValueId extract_part(Builder& builder, ValueId whole, u32 offset, TypeId type);
ValueId insert_part(Builder& builder, ValueId whole, u32 offset, ValueId part);

}  // namespace nx
