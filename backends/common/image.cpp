#include "backends/common/image.h"

#include <algorithm>
#include <cstring>

namespace nx {
namespace {

struct RelocationSite {
  u8* bytes;
  u64 address;
};

bool patch_relative32(RelocationSite site, u64 target) {
  const i64 distance = static_cast<i64>(target - site.address);
  std::memcpy(site.bytes, &distance, 4);
  return fits_signed(distance, 32);
}

// `target` and `slot` include the addend. False if the value does not fit.
bool patch(RelocationKind kind, RelocationSite site, u64 target, u64 slot) {
  switch (kind) {
    case RelocationKind::Absolute64: std::memcpy(site.bytes, &target, 8); break;
    case RelocationKind::Relative32:
    case RelocationKind::X86Call: return patch_relative32(site, target);
    case RelocationKind::X86Slot: return patch_relative32(site, slot);
  }
  return true;
}

}  // namespace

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
  place(SectionKind::Relocated, 8);
  layout.slots.resize(object.symbols.size());
  for (const SymbolId id : object.symbols.ids()) {
    if (object.symbols[id].linkage != Linkage::Extern) continue;
    layout.slots[id] = align_up(next, 8);
    next = layout.slots[id] + 8;
  }
  place(SectionKind::Data, kPageSize);
  layout.file_end = next;
  place(SectionKind::Zero, 8);
  layout.end = next;
  return layout;
}

u64 symbol_address(const Object& object, const ImageLayout& layout, SymbolId symbol) {
  return layout.addresses[object.symbols[symbol].section] + object.symbols[symbol].offset;
}

SymbolId write_image(const Object& object, const ImageLayout& layout, const Pool<SymbolId, u64>& externs, u8* memory) {
  const auto is_extern = [&](SymbolId id) { return object.symbols[id].linkage == Linkage::Extern; };
  for (const SymbolId id : object.symbols.ids()) {
    if (is_extern(id)) std::memcpy(memory + (layout.slots[id] - layout.start()), &externs[id], 8);
  }
  for (const SectionKind kind : kSectionKinds) {
    const Section& section = object.sections[kind];
    if (section.bytes.empty()) continue;
    u8* const bytes = memory + (layout.addresses[kind] - layout.start());
    std::copy(section.bytes.begin(), section.bytes.end(), bytes);
    for (const SectionRelocation& relocation : section.relocations) {
      const SymbolId id = relocation.symbol;
      const u64 addend = static_cast<u64>(relocation.addend);
      const u64 target = is_extern(id) ? externs[id] : symbol_address(object, layout, id);
      const RelocationSite site{bytes + relocation.offset, layout.addresses[kind] + relocation.offset};
      if (!patch(relocation.kind, site, target + addend, layout.slots[id] + addend)) return id;
    }
  }
  return {};
}

}  // namespace nx
