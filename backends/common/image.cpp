#include "backends/common/image.h"

#include <algorithm>
#include <cstring>

#include "backends/common/patch.h"

namespace nx {
u64 image_alignment(const Object& object) {
  u64 alignment = kPageSize;
  for (const Section& section : object.sections.items) alignment = std::max<u64>(alignment, section.alignment);
  return alignment;
}

ImageLayout lay_out_image(const Object& object, u64 base) {
  ImageLayout layout;
  u64 next = base;
  const auto place = [&](SectionKind kind, u64 least_alignment) {
    layout.addresses[kind] = align_up(next, std::max<u64>(least_alignment, object.sections[kind].alignment));
    next = layout.addresses[kind] + object.sections[kind].size;
  };
  place(SectionKind::Text, kPageSize);
  place(SectionKind::ReadOnly, kPageSize);
  place(SectionKind::UnwindIndex, 1);
  place(SectionKind::Unwind, 1);
  place(SectionKind::Relocated, 8);
  layout.slots.resize(object.symbols.size());
  for (const SectionRelocation& relocation : object.sections[SectionKind::Text].relocations) {
    if (!needs_slot(relocation.kind) || layout.slots[relocation.symbol] != 0) continue;
    layout.slots[relocation.symbol] = align_up(next, 8);
    next = layout.slots[relocation.symbol] + 8;
  }
  layout.slots_end = next;
  place(SectionKind::Data, kPageSize);
  // Valgrind reads a file's symbols only once a writable part of it has been mapped.
  layout.file_end = next = std::max(next, layout.addresses[SectionKind::Data] + 1);
  place(SectionKind::Zero, 8);
  layout.end = next;
  return layout;
}

u64 symbol_address(const Object& object, const ImageLayout& layout, SymbolId symbol) {
  return layout.addresses[object.symbols[symbol].section] + object.symbols[symbol].offset;
}

SymbolId write_image(const Object& object, const ImageLayout& layout, const Pool<SymbolId, u64>& externs, u8* memory) {
  const auto address_of = [&](SymbolId id) {
    return object.symbols[id].linkage == Linkage::Extern ? externs[id] : symbol_address(object, layout, id);
  };
  for (const SymbolId id : object.symbols.ids()) {
    if (layout.slots[id] == 0) continue;
    const u64 address = address_of(id);
    std::memcpy(memory + (layout.slots[id] - layout.start()), &address, sizeof address);
  }
  for (const SectionKind kind : kSectionKinds) {
    const Section& section = object.sections[kind];
    if (section.bytes.empty()) continue;
    u8* const bytes = memory + (layout.addresses[kind] - layout.start());
    std::copy(section.bytes.begin(), section.bytes.end(), bytes);
    for (const SectionRelocation& relocation : section.relocations) {
      const SymbolId id = relocation.symbol;
      const u64 target = needs_slot(relocation.kind) ? layout.slots[id] : address_of(id);
      const RelocationSite site{bytes + relocation.offset, layout.addresses[kind] + relocation.offset};
      if (!patch(relocation.kind, site, target + static_cast<u64>(relocation.addend))) return id;
    }
  }
  return {};
}

}  // namespace nx
