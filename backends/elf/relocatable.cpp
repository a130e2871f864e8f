#include "backends/elf/relocatable.h"

#include "backends/common/patch.h"
#include "backends/elf/elf_file.h"
#include "backends/elf/riscv_attributes.h"
#include "support/check.h"

namespace nx::elf {
namespace {

// Until the symbol table is complete, a relocation names an entry by its label.
struct PendingRelocation {
  u64 offset = 0;
  u32 type = 0;
  SymbolTable::Label symbol;
  i64 addend = 0;
};

struct PendingRelocations {
  std::string_view section_name;
  u16 section = 0;
  std::vector<PendingRelocation> entries;
};

u32 relocation_type(Arch arch, RelocationKind kind) {
  const bool is_riscv = arch == Arch::Riscv;
  switch (kind) {
    case RelocationKind::Absolute64: return is_riscv ? R_RISCV_64 : R_X86_64_64;
    case RelocationKind::Relative32: return is_riscv ? R_RISCV_32_PCREL : R_X86_64_PC32;
    case RelocationKind::X86Call: return R_X86_64_PLT32;
    case RelocationKind::X86Slot: return R_X86_64_GOTPCREL;
    case RelocationKind::RiscvJump: return R_RISCV_JAL;
    case RelocationKind::RiscvCall: return R_RISCV_CALL_PLT;
    case RelocationKind::RiscvAddress: return R_RISCV_PCREL_HI20;
    case RelocationKind::RiscvSlot: return R_RISCV_GOT_HI20;
    case RelocationKind::WasmAddress:
    case RelocationKind::WasmFunction:
    case RelocationKind::WasmType: break;
  }
  internal_error("a WebAssembly relocation in machine code");
}

class RelocatableWriter {
 public:
  explicit RelocatableWriter(const Object& object) : object_(object), file_(object, sizeof(Elf64_Ehdr)) {}

  std::vector<u8> write() && {
    add_code_sections();
    add_sections();
    add_riscv_attributes(file_, object_);
    labels_ = symbols_.add_all(object_, numbers_, {});
    std::vector<PendingRelocations> all;
    for (const SectionKind kind : kSectionKinds) {
      const Range part{0, static_cast<u32>(section_header(object_, kind).sh_size)};
      all.push_back(translate(section_name(kind), numbers_[kind], object_.sections[kind], part));
    }
    for (const CodeSectionId id : object_.code_sections.ids()) {
      const CodeSection& section = object_.code_sections[id];
      const Range part{static_cast<u32>(section.offset), static_cast<u32>(section.size)};
      all.push_back(translate(section.name, code_places_[id].number, object_.sections[SectionKind::Text], part));
    }
    for (const DebugSectionKind kind : kDebugSectionKinds) all.push_back(translate_debug(kind));

    const u16 table = file_.add_symbols(symbols_);
    for (const PendingRelocations& relocations : all) add_relocation_section(relocations, table);
    return std::move(file_).finish(ET_REL, 0);
  }

 private:
  void add_code_sections() {
    const std::span<const u8> text = object_.sections[SectionKind::Text].bytes;
    for (const CodeSection& section : object_.code_sections) {
      const u16 number = file_.add_section(section.name, section_header(object_, SectionKind::Text),
                                           text.subspan(section.offset, section.size));
      code_places_.add(CodePlace{number, -section.offset});
    }
    symbols_ = SymbolTable(code_places_);
  }

  void add_sections() {
    for (const SectionKind kind : kSectionKinds) {
      if (!is_section_used(object_, kind)) continue;
      const Elf64_Shdr header = section_header(object_, kind);
      numbers_[kind] = kind == SectionKind::Zero
                           ? file_.describe_section(section_name(kind), header)
                           : file_.add_section(section_name(kind), header,
                                               std::span(object_.sections[kind].bytes).first(header.sh_size));
      section_labels_[kind] = symbols_.add_section(numbers_[kind]);
    }
    for (const DebugSectionKind kind : kDebugSectionKinds) {
      const std::vector<u8>& bytes = object_.debug(kind).contents.bytes;
      if (bytes.empty()) continue;
      const u16 number = file_.add_section(section_name(kind), {.sh_type = SHT_PROGBITS, .sh_addralign = 1}, bytes);
      debug_sections_[static_cast<size_t>(kind)] = {number, symbols_.add_section(number)};
    }
    // Without this section, a linker makes the whole program's stack executable.
    file_.add_section(".note.GNU-stack", {.sh_type = SHT_PROGBITS, .sh_addralign = 1}, {});
  }

  // A name is bound late only where another definition may stand in: any other use goes straight to the section.
  PendingRelocation translate(const SectionRelocation& relocation) const {
    const Symbol& symbol = object_.symbols[relocation.symbol];
    const u32 type = relocation_type(object_.target.arch, relocation.kind);
    const bool is_bound_late =
        symbol.is_bound_by_name() || symbol.merging == Merging::SharedState || symbol.code_section;
    if (is_bound_late) return {relocation.offset, type, labels_[relocation.symbol], relocation.addend};
    return {relocation.offset, type, section_labels_[symbol.section],
            relocation.addend + static_cast<i64>(symbol.offset)};
  }

  PendingRelocations translate(std::string_view name, u16 number, const Section& section, Range part = {0, ~u32{0}}) {
    PendingRelocations pending{name, number};
    for (const SectionRelocation& relocation : section.relocations) {
      const u64 offset = relocation.offset - part.offset;
      if (offset >= part.size) continue;
      pending.entries.emplace_back(translate(relocation)).offset = offset;
      if (relocation.kind != RelocationKind::RiscvAddress && relocation.kind != RelocationKind::RiscvSlot) continue;
      // The second instruction of the pair finds its value through a label on the first.
      const SymbolTable::Label first = symbols_.add(".Lpcrel_hi", {.st_shndx = number, .st_value = offset});
      const bool is_store = is_riscv_store_pair(&section.bytes[relocation.offset]);
      pending.entries.push_back(
          {offset + 4, static_cast<u32>(is_store ? R_RISCV_PCREL_LO12_S : R_RISCV_PCREL_LO12_I), first});
    }
    return pending;
  }

  PendingRelocations translate_debug(DebugSectionKind kind) {
    const DebugSection& section = object_.debug(kind);
    PendingRelocations pending =
        translate(section_name(kind), debug_sections_[static_cast<size_t>(kind)].first, section.contents);
    const u32 type = object_.target.arch == Arch::Riscv ? R_RISCV_32 : R_X86_64_32;
    for (const DebugLink& link : section.links) {
      const SymbolTable::Label target = debug_sections_[static_cast<size_t>(link.section)].second;
      pending.entries.push_back({link.offset, type, target, static_cast<i64>(link.target_offset)});
    }
    return pending;
  }

  void add_relocation_section(const PendingRelocations& pending, u16 table) {
    if (pending.entries.empty()) return;
    std::vector<Elf64_Rela> entries;
    for (const PendingRelocation& entry : pending.entries) {
      entries.push_back({entry.offset, ELF64_R_INFO(symbols_.number_of(entry.symbol), entry.type), entry.addend});
    }
    const Elf64_Shdr header{.sh_type = SHT_RELA,
                            .sh_flags = SHF_INFO_LINK,
                            .sh_link = table,
                            .sh_info = pending.section,
                            .sh_addralign = alignof(Elf64_Rela),
                            .sh_entsize = sizeof(Elf64_Rela)};
    file_.add_section(".rela" + std::string(pending.section_name), header, bytes_of(entries));
  }

  const Object& object_;
  File file_;
  SymbolTable symbols_;
  PerSection<u16> numbers_;
  CodePlaces code_places_;
  PerSection<SymbolTable::Label> section_labels_;
  std::array<std::pair<u16, SymbolTable::Label>, std::size(kDebugSectionKinds)> debug_sections_{};
  Pool<SymbolId, SymbolTable::Label> labels_;
};

}  // namespace

std::vector<u8> write_relocatable(const Object& object) { return RelocatableWriter(object).write(); }

}  // namespace nx::elf
