#include "backends/elf/elf_file.h"

#include <algorithm>
#include <cstring>

namespace nx::elf {

u64 File::append(std::span<const u8> contents, u64 alignment) {
  const u64 offset = align_up(bytes_.size(), alignment);
  bytes_.resize(offset);
  bytes_.insert(bytes_.end(), contents.begin(), contents.end());
  return offset;
}

u16 File::describe_section(std::string_view name, Elf64_Shdr header) {
  header.sh_name = section_names_.add(name);
  sections_.push_back(header);
  return static_cast<u16>(sections_.size() - 1);
}

u16 File::add_section(std::string_view name, Elf64_Shdr header, std::span<const u8> contents) {
  header.sh_offset = append(contents, header.sh_addralign);
  header.sh_size = contents.size();
  return describe_section(name, header);
}

void File::add_segment(u32 type, u32 flags, u16 first, u16 last, u64 alignment) {
  const Elf64_Shdr& start = sections_[first];
  const u64 size = sections_[last].sh_offset + sections_[last].sh_size - start.sh_offset;
  add_segment({type, flags, start.sh_offset, start.sh_addr, start.sh_addr, size, size, alignment});
}

u16 File::add_symbols(const SymbolTable& symbols) {
  const u16 strings = add_section(".strtab", {.sh_type = SHT_STRTAB, .sh_addralign = 1}, symbols.names().bytes());
  const Elf64_Shdr header{.sh_type = SHT_SYMTAB,
                          .sh_link = strings,
                          .sh_info = symbols.local_count(),
                          .sh_addralign = alignof(Elf64_Sym),
                          .sh_entsize = sizeof(Elf64_Sym)};
  return add_section(".symtab", header, bytes_of(symbols.entries()));
}

std::vector<u8> File::finish(u16 type, u64 entry) && {
  const u16 names = describe_section(".shstrtab", {.sh_type = SHT_STRTAB, .sh_addralign = 1});
  sections_[names].sh_offset = append(section_names_.bytes(), 1);
  sections_[names].sh_size = section_names_.bytes().size();

  const bool is_riscv = arch_ == Arch::Riscv;
  const u32 riscv_flags = EF_RISCV_FLOAT_ABI_DOUBLE | (features_.has(Feature::RvC) ? EF_RISCV_RVC : 0);
  const Elf64_Ehdr header{.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
                          .e_type = type,
                          .e_machine = static_cast<u16>(is_riscv ? EM_RISCV : EM_X86_64),
                          .e_version = EV_CURRENT,
                          .e_entry = entry,
                          .e_phoff = segments_.empty() ? 0 : sizeof(Elf64_Ehdr),
                          .e_shoff = append(bytes_of(sections_), alignof(Elf64_Shdr)),
                          .e_flags = is_riscv ? riscv_flags : 0,
                          .e_ehsize = sizeof(Elf64_Ehdr),
                          .e_phentsize = sizeof(Elf64_Phdr),
                          .e_phnum = static_cast<u16>(segments_.size()),
                          .e_shentsize = sizeof(Elf64_Shdr),
                          .e_shnum = static_cast<u16>(sections_.size()),
                          .e_shstrndx = names};
  std::memcpy(bytes_.data(), &header, sizeof header);
  std::ranges::copy(bytes_of(segments_), bytes_.begin() + sizeof header);
  return std::move(bytes_);
}

bool is_section_used(const Object& object, SectionKind kind) {
  const auto stands_there = [&](const Symbol& symbol) {
    return symbol.section == kind || (kind == SectionKind::Relocated && symbol.linkage != Linkage::Internal);
  };
  return object.sections[kind].size > 0 || std::any_of(object.symbols.begin(), object.symbols.end(), stands_there);
}

Elf64_Shdr section_header(const Object& object, SectionKind kind) {
  const u64 access = kind == SectionKind::Text ? SHF_EXECINSTR : kind < SectionKind::Relocated ? 0 : SHF_WRITE;
  return {.sh_type = static_cast<u32>(kind == SectionKind::Zero ? SHT_NOBITS : SHT_PROGBITS),
          .sh_flags = SHF_ALLOC | access,
          .sh_size = kind == SectionKind::Text ? object.plain_code_size : object.sections[kind].size,
          .sh_addralign = object.sections[kind].alignment};
}

}  // namespace nx::elf
