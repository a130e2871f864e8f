// backends/elf/elf_file.h: the parts that every kind of ELF file has: header, section table and symbol table.
#pragma once

#include <elf.h>

#include "backends/common/object.h"

namespace nx::elf {

template <typename Record>
std::span<const u8> bytes_of(const std::vector<Record>& records) {
  return {reinterpret_cast<const u8*>(records.data()), records.size() * sizeof(Record)};
}

class StringTable {
 public:
  u32 add(std::string_view text);
  std::span<const u8> bytes() const { return bytes_; }

 private:
  std::vector<u8> bytes_{0};
};

class File {
 public:
  // The header and the segment table are written over the first of the `reserved` zero bytes.
  File(const Target& target, u64 reserved) : target_(target), bytes_(reserved) {}

  u8* data() { return bytes_.data(); }
  void add_segment(const Elf64_Phdr& segment) { segments_.push_back(segment); }

  // These give the section's number. The first is for bytes that are in the file already.
  u16 describe_section(std::string_view name, Elf64_Shdr header);
  u16 add_section(std::string_view name, Elf64_Shdr header, std::span<const u8> contents);
  // Lists the symbols that have names. A symbol's value is its offset plus its section's address.
  void add_symbols(const Object& object, const PerSection<u16>& numbers, const PerSection<u64>& addresses);

  std::vector<u8> finish(u16 type, u64 entry) &&;

 private:
  u64 append(std::span<const u8> contents, u64 alignment);

  Target target_;
  std::vector<u8> bytes_;
  std::vector<Elf64_Phdr> segments_;
  std::vector<Elf64_Shdr> sections_{Elf64_Shdr{}};
  StringTable section_names_;
};

// With its type, flags, size and alignment.
Elf64_Shdr section_header(const Object& object, SectionKind kind);

}  // namespace nx::elf
