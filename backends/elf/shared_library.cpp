// backends/elf/shared_library.cpp: the image, and after it a segment with the tables that the dynamic linker reads.
#include "backends/elf/shared_library.h"

#include "backends/elf/image_file.h"

namespace nx::elf {
namespace {

constexpr std::string_view kCLibrary = "libc.so.6";

u32 system_v_hash(std::string_view name) {
  u32 hash = 0;
  for (const char letter : name) {
    hash = (hash << 4) + static_cast<u8>(letter);
    hash = (hash ^ (hash >> 24 & 0xF0)) & 0x0FFF'FFFF;
  }
  return hash;
}

// The counts, one bucket for each symbol, and the chains.
std::vector<u32> hash_table(const SymbolTable& symbols) {
  const std::vector<Elf64_Sym> entries = symbols.entries();
  const u32 count = static_cast<u32>(entries.size());
  std::vector<u32> table(2 + size_t{2} * count);
  table[0] = table[1] = count;
  for (u32 number = 1; number < count; ++number) {
    const char* name = reinterpret_cast<const char*>(symbols.names().bytes().data()) + entries[number].st_name;
    table[2 + count + number] = std::exchange(table[2 + system_v_hash(name) % count], number);
  }
  return table;
}

class DynamicTables {
 public:
  DynamicTables(const Object& object, ImageFile& image) : object_(object), image_(image), symbols_(image.code_places) {
    for (const Symbol& symbol : object.symbols) {
      const bool is_dynamic = symbol.linkage != Linkage::Internal;
      labels_.add(is_dynamic ? symbols_.add(symbol, image.numbers, image.layout.addresses) : SymbolTable::Label{});
    }
  }

  void add() {
    std::vector<Elf64_Dyn> dynamic{{DT_NEEDED, {symbols_.names().add(kCLibrary)}}, {DT_FLAGS, {DF_BIND_NOW}}};
    const auto locate = [&](i64 tag, u16 section) { dynamic.push_back({tag, {image_.file.section(section).sh_addr}}); };
    const std::vector<Elf64_Rela> relocations = load_time_relocations();
    const u16 names = add_table(".dynstr", {.sh_type = SHT_STRTAB}, symbols_.names().bytes());
    const u16 symbols =
        add_table(".dynsym", {.sh_type = SHT_DYNSYM, .sh_link = names, .sh_info = 1, .sh_entsize = sizeof(Elf64_Sym)},
                  bytes_of(symbols_.entries()));
    locate(DT_STRTAB, names);
    locate(DT_SYMTAB, symbols);
    locate(DT_HASH, add_table(".hash", {.sh_type = SHT_HASH, .sh_link = symbols, .sh_entsize = sizeof(Elf64_Word)},
                              bytes_of(hash_table(symbols_))));
    locate(DT_RELA, add_table(".rela.dyn", {.sh_type = SHT_RELA, .sh_link = symbols, .sh_entsize = sizeof(Elf64_Rela)},
                              bytes_of(relocations)));
    dynamic.insert(dynamic.end(), {{DT_STRSZ, {symbols_.names().bytes().size()}},
                                   {DT_SYMENT, {sizeof(Elf64_Sym)}},
                                   {DT_RELASZ, {bytes_of(relocations).size()}},
                                   {DT_RELAENT, {sizeof(Elf64_Rela)}},
                                   {DT_NULL, {0}}});
    const u16 last = add_table(
        ".dynamic", {.sh_type = SHT_DYNAMIC, .sh_flags = SHF_WRITE, .sh_link = names, .sh_entsize = sizeof(Elf64_Dyn)},
        bytes_of(dynamic));
    image_.file.add_segment(PT_LOAD, PF_R | PF_W, names, last, kPageSize);
    image_.file.add_segment(PT_DYNAMIC, PF_R | PF_W, last, last, 8);
  }

 private:
  u16 add_table(std::string_view name, Elf64_Shdr header, std::span<const u8> contents) {
    header.sh_flags |= SHF_ALLOC;
    header.sh_addralign = 8;
    const u16 number = image_.file.add_section(name, header, contents);
    Elf64_Shdr& added = image_.file.section(number);
    added.sh_addr = added.sh_offset + align_up(image_.layout.end, kPageSize);
    return number;
  }

  Elf64_Rela address_at(u64 place, SymbolId id, i64 addend) const {
    const Symbol& symbol = object_.symbols[id];
    const bool is_riscv = object_.target.arch == Arch::Riscv;
    if (symbol.is_bound_by_name()) {
      return {place, ELF64_R_INFO(symbols_.number_of(labels_[id]), is_riscv ? R_RISCV_64 : R_X86_64_64), addend};
    }
    const i64 address = static_cast<i64>(symbol_address(object_, image_.layout, id));
    return {place, ELF64_R_INFO(0, is_riscv ? R_RISCV_RELATIVE : R_X86_64_RELATIVE), address + addend};
  }

  std::vector<Elf64_Rela> load_time_relocations() const {
    std::vector<Elf64_Rela> relocations;
    for (const SymbolId id : object_.symbols.ids()) {
      if (image_.layout.slots[id] != 0) relocations.push_back(address_at(image_.layout.slots[id], id, 0));
    }
    for (const SectionKind kind : kSectionKinds) {
      for (const SectionRelocation& relocation : object_.sections[kind].relocations) {
        if (relocation.kind != RelocationKind::Absolute64) continue;
        const u64 place = image_.layout.addresses[kind] + relocation.offset;
        relocations.push_back(address_at(place, relocation.symbol, relocation.addend));
      }
    }
    return relocations;
  }

  const Object& object_;
  ImageFile& image_;
  SymbolTable symbols_;
  Pool<SymbolId, SymbolTable::Label> labels_;
};

}  // namespace

std::vector<u8> write_shared_library(const Object& object, const LinkErrors& errors) {
  std::optional<ImageFile> image = begin_image_file(object, kPageSize, Addresses::SetAtLoad, errors);
  if (!image) return {};
  DynamicTables(object, *image).add();
  return finish_image_file(std::move(*image), object, ET_DYN);
}

}  // namespace nx::elf
