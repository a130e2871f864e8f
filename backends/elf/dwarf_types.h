// backends/elf/dwarf_types.h: source types as a debugger sees them: as their C equivalents, under their Nx names.
#pragma once

#include "backends/elf/dwarf_entries.h"

namespace nx::elf {

class TypeEntries {
 public:
  TypeEntries(const Module& module, EntryWriter& out);

  // None for void.
  EntryLabel label_of(TypeId type);
  // Writes the types that have been asked for, and those that they name.
  void write_all();

 private:
  void write(TypeId id);
  void begin(DwarfTag tag, TypeId id);
  void write_number(TypeId id);
  void write_array(TypeId id);
  void write_slice(TypeId id);
  void write_record(TypeId id);
  void write_enum(TypeId id);
  void write_function_pointer(TypeId id);
  void write_member(std::string_view name, EntryLabel type, u64 offset);
  void write_pointer(EntryLabel label, EntryLabel pointee);

  const Module& module_;
  EntryWriter& out_;
  Pool<TypeId, EntryLabel> labels_;
  std::vector<TypeId> unwritten_;
};

}  // namespace nx::elf
