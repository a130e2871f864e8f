#include "backends/common/image.h"

#include <algorithm>
#include <cstring>
#include "support/check.h"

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

// The low 12 bits are signed, so the high part is rounded.
bool patch_riscv_pair(RelocationSite site, u64 target) {
  const i64 distance = static_cast<i64>(target - site.address);
  const u32 low = static_cast<u32>(distance) & 0xFFF;
  std::array<u32, 2> words{};
  std::memcpy(words.data(), site.bytes, sizeof words);
  const bool is_store = (words[1] & 0x7B) == 0x23;
  words[0] |= static_cast<u32>(distance + 0x800) & 0xFFFF'F000;
  words[1] |= is_store ? (low >> 5) << 25 | (low & 31) << 7 : low << 20;
  std::memcpy(site.bytes, words.data(), sizeof words);
  return fits_signed(distance + 0x800, 32);
}

bool patch_riscv_jump(RelocationSite site, u64 target) {
  const u64 distance = target - site.address;
  u32 word = 0;
  std::memcpy(&word, site.bytes, sizeof word);
  word |= static_cast<u32>((distance & 0x10'0000) << 11 | (distance & 0x7FE) << 20 | (distance & 0x800) << 9 |
                           (distance & 0xF'F000));
  std::memcpy(site.bytes, &word, sizeof word);
  return fits_signed(static_cast<i64>(distance), 21);
}

// `target` and `slot` include the addend. False if the value does not fit.
bool patch(RelocationKind kind, RelocationSite site, u64 target, u64 slot) {
  switch (kind) {
    case RelocationKind::Absolute64: std::memcpy(site.bytes, &target, 8); break;
    case RelocationKind::Relative32:
    case RelocationKind::X86Call: return patch_relative32(site, target);
    case RelocationKind::X86Slot: return patch_relative32(site, slot);
    case RelocationKind::RiscvJump: return patch_riscv_jump(site, target);
    case RelocationKind::RiscvCall:
    case RelocationKind::RiscvAddress: return patch_riscv_pair(site, target);
    case RelocationKind::RiscvSlot: return patch_riscv_pair(site, slot);
    case RelocationKind::WasmAddress:
    case RelocationKind::WasmFunction:
    case RelocationKind::WasmType: internal_error("a WebAssembly relocation in machine code");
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
      const u64 addend = static_cast<u64>(relocation.addend);
      const RelocationSite site{bytes + relocation.offset, layout.addresses[kind] + relocation.offset};
      if (!patch(relocation.kind, site, address_of(id) + addend, layout.slots[id] + addend)) return id;
    }
  }
  return {};
}

}  // namespace nx
