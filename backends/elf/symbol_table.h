// backends/elf/symbol_table.h: an ELF symbol table with its strings. Local symbols must precede all others in the
// file, so an entry's number is known only once the table is complete.
#pragma once

#include <elf.h>

#include "backends/common/object.h"

namespace nx::elf {

class StringTable {
 public:
  u32 add(std::string_view text);
  std::span<const u8> bytes() const { return bytes_; }

 private:
  std::vector<u8> bytes_{0};
};

// A named section of code in the file, and what to add to an offset in the Text section to give a symbol's value.
struct CodePlace {
  u16 number = 0;
  u64 bias = 0;
};
using CodePlaces = Pool<CodeSectionId, CodePlace>;

class SymbolTable {
 public:
  explicit SymbolTable(CodePlaces code_places = {}) : code_places_(std::move(code_places)) {}

  struct Label {
    bool is_local = true;
    u32 position = 0;
  };

  Label add(std::string_view name, Elf64_Sym entry);
  Label add_section(u16 number);
  // Its value is its offset plus its section's address.
  Label add(const Symbol& symbol, const PerSection<u16>& numbers, const PerSection<u64>& addresses);
  // All that have names.
  Pool<SymbolId, Label> add_all(const Object& object, const PerSection<u16>& numbers, const PerSection<u64>& addresses);

  u32 number_of(Label label) const { return label.position + (label.is_local ? 0 : local_count()); }
  u32 local_count() const { return static_cast<u32>(locals_.size()); }
  std::vector<Elf64_Sym> entries() const;
  StringTable& names() { return names_; }
  const StringTable& names() const { return names_; }

 private:
  std::vector<Elf64_Sym> locals_{Elf64_Sym{}};
  std::vector<Elf64_Sym> globals_;
  CodePlaces code_places_;
  StringTable names_;
};

}  // namespace nx::elf
