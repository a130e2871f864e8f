// backends/elf/elf_file.h: the parts that every kind of ELF file has: header, section table and symbol table.
#pragma once

#include "backends/elf/symbol_table.h"

namespace nx::elf {

template <typename Record>
std::span<const u8> bytes_of(const std::vector<Record>& records) {
  return {reinterpret_cast<const u8*>(records.data()), records.size() * sizeof(Record)};
}

class File {
 public:
  // The header and the segment table are written over the first of the `reserved` zero bytes.
  File(const Object& object, u64 reserved)
      : arch_(object.target.arch), features_(object.used_features), bytes_(reserved) {}

  u8* data() { return bytes_.data(); }
  void add_segment(const Elf64_Phdr& segment) { segments_.push_back(segment); }

  // One that covers the sections from `first` to `last`.
  void add_segment(u32 type, u32 flags, u16 first, u16 last, u64 alignment);

  // These give the section's number. The first is for bytes that are in the file already.
  u16 describe_section(std::string_view name, Elf64_Shdr header);
  u16 add_section(std::string_view name, Elf64_Shdr header, std::span<const u8> contents);
  u16 add_symbols(const SymbolTable& symbols);
  Elf64_Shdr& section(u16 number) { return sections_[number]; }

  std::vector<u8> finish(u16 type, u64 entry) &&;

 private:
  u64 append(std::span<const u8> contents, u64 alignment);

  Arch arch_;
  FeatureSet features_;
  std::vector<u8> bytes_;
  std::vector<Elf64_Phdr> segments_;
  std::vector<Elf64_Shdr> sections_{Elf64_Shdr{}};
  StringTable section_names_;
};

// An empty section is left out of the file, unless a symbol or a slot stands in it.
bool is_section_used(const Object& object, SectionKind kind);
// With its type, flags, size and alignment.
Elf64_Shdr section_header(const Object& object, SectionKind kind);

}  // namespace nx::elf
