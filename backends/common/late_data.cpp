#include "backends/common/late_data.h"

namespace nx {

SymbolId find_extern(const Object& object, std::string_view name) {
  for (const SymbolId id : object.symbols.ids()) {
    if (object.symbols[id].linkage == Linkage::Extern && object.symbols[id].name == name) return id;
  }
  return {};
}

void define_late_data(Object& object, SymbolId id, std::span<const u8> bytes) {
  Section& section = object.sections[SectionKind::ReadOnly];
  Symbol& symbol = object.symbols[id];
  symbol = {
      .name = symbol.name, .section = SectionKind::ReadOnly, .offset = align_up(section.size, 4), .size = bytes.size()};
  section.bytes.resize(symbol.offset);
  section.bytes.insert(section.bytes.end(), bytes.begin(), bytes.end());
  section.size = section.bytes.size();
  section.alignment = std::max(section.alignment, 4U);
}

}  // namespace nx
