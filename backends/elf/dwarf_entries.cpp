#include "backends/elf/dwarf_entries.h"

#include "support/check.h"

namespace nx::elf {
namespace {

constexpr u8 kFormAddress = 0x01, kFormText = 0x08, kFormSigned = 0x0D, kFormUnsigned = 0x0F, kFormReference = 0x13,
             kFormSectionOffset = 0x17, kFormExpression = 0x18, kFormFlag = 0x19;
constexpr u8 kExpressionAddress = 0x03, kExpressionFirstBaseRegister = 0x70;

}  // namespace

EntryWriter::EntryWriter(Object& object)
    : object_(object),
      info_(object.debug(DebugSectionKind::Info).contents),
      abbreviations_(object.debug(DebugSectionKind::Abbreviations).contents) {
  unit_start_ = info_.begin_length();
  info_.number(4, 2);  // the version
  object_.debug(DebugSectionKind::Info).links.push_back({info_.offset(), DebugSectionKind::Abbreviations, 0});
  info_.number(0, 4);
  info_.byte(8);  // the size of an address
}

void EntryWriter::begin(DwarfTag tag, EntryLabel label) {
  entry_start_ = info_.offset();
  if (label) label_offsets_[label] = entry_start_;
  info_.byte(0);
  shape_ = {static_cast<u8>(tag), 0};
}

void EntryWriter::number(DwarfAttribute attribute, u64 value) {
  add_form(attribute, kFormUnsigned);
  info_.unsigned_leb(value);
}

void EntryWriter::signed_number(DwarfAttribute attribute, i64 value) {
  add_form(attribute, kFormSigned);
  info_.signed_leb(value);
}

void EntryWriter::flag(DwarfAttribute attribute) { add_form(attribute, kFormFlag); }

void EntryWriter::text(DwarfAttribute attribute, std::string_view value) {
  add_form(attribute, kFormText);
  info_.text(value);
}

void EntryWriter::reference(DwarfAttribute attribute, EntryLabel label) {
  if (!label) return;
  add_form(attribute, kFormReference);
  references_.emplace_back(info_.offset(), label);
  info_.number(0, 4);
}

void EntryWriter::section_offset(DwarfAttribute attribute, DebugSectionKind section, u64 offset) {
  add_form(attribute, kFormSectionOffset);
  object_.debug(DebugSectionKind::Info).links.push_back({info_.offset(), section, offset});
  info_.number(offset, 4);
}

void EntryWriter::code_start(SymbolId start) {
  add_form(DwarfAttribute::Start, kFormAddress);
  info_.address(RelocationKind::Absolute64, start);
}

void EntryWriter::code_range(SymbolId start, u64 length) {
  code_start(start);
  number(DwarfAttribute::Length, length);
}

void EntryWriter::place_at(SymbolId symbol) {
  add_form(DwarfAttribute::Place, kFormExpression);
  info_.unsigned_leb(9);
  info_.byte(kExpressionAddress);
  info_.address(RelocationKind::Absolute64, symbol);
}

void EntryWriter::place_at(u8 base_register, i64 offset) {
  add_form(DwarfAttribute::Place, kFormExpression);
  Bytes expression{static_cast<u8>(kExpressionFirstBaseRegister + base_register)};
  put_signed(expression, offset);
  info_.unsigned_leb(expression.size());
  info_.bytes(expression);
}

void EntryWriter::declared_at(Location location) {
  if (location.line == 0) return;
  number(DwarfAttribute::File, dwarf_file_number(location.file));
  number(DwarfAttribute::Line, location.line);
}

void EntryWriter::end_entry(bool has_children) {
  shape_[1] = has_children ? 1 : 0;
  const auto [found, is_new] = shape_codes_.try_emplace(shape_, shape_codes_.size() + 1);
  NX_CHECK(found->second < 0x80);
  object_.debug(DebugSectionKind::Info).contents.bytes[entry_start_] = static_cast<u8>(found->second);
  if (!is_new) return;
  abbreviations_.byte(found->second);
  for (const u8 field : shape_) abbreviations_.byte(field);
  abbreviations_.number(0, 2);
}

void EntryWriter::finish() {
  for (const auto& [place, label] : references_) info_.patch32(place, label_offsets_[label]);
  info_.end_length(unit_start_);
  abbreviations_.byte(0);
}

}  // namespace nx::elf
