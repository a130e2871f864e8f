// backends/common/late_data.h: constants that the runtime declares `extern`, and that exist only once code is
// generated.
#pragma once

#include "backends/common/object.h"

namespace nx {

// None if the program does not name it.
SymbolId find_extern(const Object& object, std::string_view name);

// Defines the symbol as these bytes, at a multiple of 4 in the read-only section.
void define_late_data(Object& object, SymbolId id, std::span<const u8> bytes);

}  // namespace nx
