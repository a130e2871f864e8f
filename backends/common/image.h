// backends/common/image.h: an object at its final addresses, as an executable holds it and the loader maps it.
#pragma once

#include "backends/common/object.h"

namespace nx {

inline constexpr u64 kPageSize = 4096;

// Code, read-only data and writable data each start a page, so that each has its own protection.
struct ImageLayout {
  PerSection<u64> addresses;
  Pool<SymbolId, u64> slots;  // after the Relocated section: where a symbol's address is kept, or 0
  u64 slots_end = 0;
  u64 file_end = 0;  // only zeros follow
  u64 end = 0;

  u64 start() const { return addresses[SectionKind::Text]; }
};

// Moving `base` by a multiple of `image_alignment` moves every address by as much.
ImageLayout lay_out_image(const Object& object, u64 base);
u64 image_alignment(const Object& object);
u64 symbol_address(const Object& object, const ImageLayout& layout, SymbolId symbol);

// Writes the bytes from `start` to `file_end` into zeroed memory. `externs` has the address of each extern symbol.
// Returns the first symbol that lies beyond the reach of an instruction that names it, if there is one.
[[nodiscard]] SymbolId write_image(const Object& object, const ImageLayout& layout, const Pool<SymbolId, u64>& externs,
                                   u8* memory);

}  // namespace nx
