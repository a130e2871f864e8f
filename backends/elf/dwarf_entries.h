// backends/elf/dwarf_entries.h: writes the entries of `.debug_info`, and makes up their abbreviations on the way.
#pragma once

#include <map>

#include "backends/elf/section_writer.h"

namespace nx::elf {

enum class DwarfTag : u8 {
  Array = 0x01,
  Enumeration = 0x04,
  Parameter = 0x05,
  LexicalBlock = 0x0B,
  Member = 0x0D,
  Pointer = 0x0F,
  Unit = 0x11,
  Struct = 0x13,
  FunctionType = 0x15,
  Union = 0x17,
  InlinedCall = 0x1D,
  Subrange = 0x21,
  Base = 0x24,
  Enumerator = 0x28,
  Function = 0x2E,
  Variable = 0x34,
};

enum class DwarfAttribute : u8 {
  Place = 0x02,
  Name = 0x03,
  ByteSize = 0x0B,
  LineTable = 0x10,
  Start = 0x11,
  Length = 0x12,
  Language = 0x13,
  Folder = 0x1B,
  ConstantValue = 0x1C,
  Inline = 0x20,
  Producer = 0x25,
  Origin = 0x31,
  Count = 0x37,
  MemberOffset = 0x38,
  File = 0x3A,
  Line = 0x3B,
  Encoding = 0x3E,
  External = 0x3F,
  Type = 0x49,
  Ranges = 0x55,
  CallColumn = 0x57,
  CallFile = 0x58,
  CallLine = 0x59,
};

// Names an entry, before or after it is written.
using EntryLabel = Id<struct EntryLabelTag>;

// An entry is `begin`, its attributes, and then `end` or `end_with_children`, the children and `end_children`.
class EntryWriter {
 public:
  explicit EntryWriter(Object& object);

  EntryLabel new_label() { return label_offsets_.add(0U); }
  void begin(DwarfTag tag, EntryLabel label = {});

  void number(DwarfAttribute attribute, u64 value);
  void signed_number(DwarfAttribute attribute, i64 value);
  void flag(DwarfAttribute attribute);
  void text(DwarfAttribute attribute, std::string_view value);
  // Does nothing without a label.
  void reference(DwarfAttribute attribute, EntryLabel label);
  void section_offset(DwarfAttribute attribute, DebugSectionKind section, u64 offset);
  void code_start(SymbolId start);
  void code_range(SymbolId start, u64 length);
  void place_at(SymbolId symbol);
  void place_at(u8 base_register, i64 offset);
  void declared_at(Location location);

  void end() { end_entry(false); }
  void end_with_children() { end_entry(true); }
  void end_children() { info_.byte(0); }
  void finish();

 private:
  void add_form(DwarfAttribute attribute, u8 form) { shape_.insert(shape_.end(), {static_cast<u8>(attribute), form}); }
  void end_entry(bool has_children);

  Object& object_;
  SectionWriter info_;
  SectionWriter abbreviations_;
  u64 unit_start_ = 0;
  u64 entry_start_ = 0;
  std::vector<u8> shape_;  // the current entry's tag, whether it has children, and its attributes with their forms
  std::map<std::vector<u8>, u32> shape_codes_;
  Pool<EntryLabel, u64> label_offsets_;
  std::vector<std::pair<u64, EntryLabel>> references_;
};

// DWARF counts files from 1.
inline u64 dwarf_file_number(FileId file) { return u64{file.index} + 1; }

}  // namespace nx::elf
