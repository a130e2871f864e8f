#include "backends/elf/symbol_table.h"

namespace nx::elf {

u32 StringTable::add(std::string_view text) {
  if (text.empty()) return 0;
  const u32 offset = static_cast<u32>(bytes_.size());
  bytes_.insert(bytes_.end(), text.begin(), text.end());
  bytes_.push_back(0);
  return offset;
}

SymbolTable::Label SymbolTable::add(std::string_view name, Elf64_Sym entry) {
  const bool is_local = ELF64_ST_BIND(entry.st_info) == STB_LOCAL;
  std::vector<Elf64_Sym>& entries = is_local ? locals_ : globals_;
  entry.st_name = names_.add(name);
  entries.push_back(entry);
  return {is_local, static_cast<u32>(entries.size() - 1)};
}

SymbolTable::Label SymbolTable::add_section(u16 number) {
  return add("", {.st_info = ELF64_ST_INFO(STB_LOCAL, STT_SECTION), .st_shndx = number});
}

SymbolTable::Label SymbolTable::add(const Symbol& symbol, const PerSection<u16>& numbers,
                                    const PerSection<u64>& addresses) {
  if (symbol.linkage == Linkage::Extern) return add(symbol.name, {.st_info = ELF64_ST_INFO(STB_GLOBAL, STT_NOTYPE)});
  const u8 binding = symbol.merging != Merging::None       ? STB_WEAK
                     : symbol.linkage == Linkage::Internal ? STB_LOCAL
                                                           : STB_GLOBAL;
  const CodePlace place = symbol.code_section ? code_places_[symbol.code_section]
                                              : CodePlace{numbers[symbol.section], addresses[symbol.section]};
  return add(symbol.name,
             {.st_info = static_cast<u8>(ELF64_ST_INFO(binding, symbol.is_function ? STT_FUNC : STT_OBJECT)),
              .st_other = static_cast<u8>(symbol.merging == Merging::SharedState ? STV_HIDDEN : STV_DEFAULT),
              .st_shndx = place.number,
              .st_value = place.bias + symbol.offset,
              .st_size = symbol.size});
}

Pool<SymbolId, SymbolTable::Label> SymbolTable::add_all(const Object& object, const PerSection<u16>& numbers,
                                                        const PerSection<u64>& addresses) {
  Pool<SymbolId, Label> labels;
  for (const Symbol& symbol : object.symbols)
    labels.add(symbol.name.empty() ? Label{} : add(symbol, numbers, addresses));
  return labels;
}

std::vector<Elf64_Sym> SymbolTable::entries() const {
  std::vector<Elf64_Sym> all = locals_;
  all.insert(all.end(), globals_.begin(), globals_.end());
  return all;
}

}  // namespace nx::elf
