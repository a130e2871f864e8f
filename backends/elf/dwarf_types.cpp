#include "backends/elf/dwarf_types.h"

namespace nx::elf {
namespace {

constexpr u8 kEncodingBool = 2, kEncodingFloat = 4, kEncodingSigned = 5, kEncodingUnsigned = 7, kEncodingByte = 8;

u8 encoding_of(const Type& type) {
  if (type.kind == TypeKind::Bool) return kEncodingBool;
  if (type.kind == TypeKind::F32 || type.kind == TypeKind::F64) return kEncodingFloat;
  if (!type.is_unsigned) return kEncodingSigned;
  return type.size == 1 ? kEncodingByte : kEncodingUnsigned;  // so that a `str` shows its text
}

}  // namespace

TypeEntries::TypeEntries(const Module& module, EntryWriter& out) : module_(module), out_(out) {
  labels_.resize(module.types.size());
}

EntryLabel TypeEntries::label_of(TypeId type) {
  if (!type || module_.types[type].kind == TypeKind::Void) return {};
  if (!labels_[type]) {
    labels_[type] = out_.new_label();
    unwritten_.push_back(type);
  }
  return labels_[type];
}

void TypeEntries::write_all() {
  while (!unwritten_.empty()) {
    const TypeId id = unwritten_.back();
    unwritten_.pop_back();
    write(id);
  }
}

void TypeEntries::write(TypeId id) {
  switch (module_.types[id].kind) {
    case TypeKind::Ptr: return write_pointer(labels_[id], label_of(module_.types[id].element));
    case TypeKind::Array:
    case TypeKind::Vector: return write_array(id);
    case TypeKind::Slice: return write_slice(id);
    case TypeKind::Struct:
    case TypeKind::Union: return write_record(id);
    case TypeKind::Enum: return write_enum(id);
    case TypeKind::Func: return write_function_pointer(id);
    default: return write_number(id);
  }
}

void TypeEntries::begin(DwarfTag tag, TypeId id) {
  const Type& type = module_.types[id];
  out_.begin(tag, labels_[id]);
  if (type.name) out_.text(DwarfAttribute::Name, module_.names[type.name]);
  out_.number(DwarfAttribute::ByteSize, type.size);
}

void TypeEntries::write_number(TypeId id) {
  const Type& type = module_.types[id];
  begin(DwarfTag::Base, id);
  if (!type.name) {
    std::string name(type_name(TypeId(static_cast<u32>(type.kind))));
    if (type.is_unsigned && name.starts_with('i')) name[0] = 'u';
    out_.text(DwarfAttribute::Name, name);
  }
  out_.number(DwarfAttribute::Encoding, encoding_of(type));
  out_.end();
}

void TypeEntries::write_array(TypeId id) {
  out_.begin(DwarfTag::Array, labels_[id]);
  out_.reference(DwarfAttribute::Type, label_of(module_.types[id].element));
  out_.end_with_children();
  out_.begin(DwarfTag::Subrange);
  out_.number(DwarfAttribute::Count, module_.types[id].count);
  out_.end();
  out_.end_children();
}

void TypeEntries::write_slice(TypeId id) {
  const EntryLabel pointer = out_.new_label();
  write_pointer(pointer, label_of(module_.types[id].element));
  begin(DwarfTag::Struct, id);
  out_.end_with_children();
  write_member("ptr", pointer, 0);
  write_member("len", label_of(kI64), kSliceLenOffset);
  out_.end_children();
}

void TypeEntries::write_record(TypeId id) {
  const Type& type = module_.types[id];
  begin(type.kind == TypeKind::Union ? DwarfTag::Union : DwarfTag::Struct, id);
  out_.end_with_children();
  u32 position = 0;
  for (const StructField& field : items_in(module_.fields, type.fields)) {
    const std::string name = field.name ? module_.names[field.name] : "_" + std::to_string(position);
    if (const EntryLabel label = label_of(field.type)) write_member(name, label, static_cast<u64>(field.value));
    ++position;
  }
  out_.end_children();
}

void TypeEntries::write_enum(TypeId id) {
  begin(DwarfTag::Enumeration, id);
  out_.reference(DwarfAttribute::Type, label_of(module_.types[id].element));
  out_.end_with_children();
  for (const StructField& variant : items_in(module_.fields, module_.types[id].fields)) {
    out_.begin(DwarfTag::Enumerator);
    if (variant.name) out_.text(DwarfAttribute::Name, module_.names[variant.name]);
    out_.signed_number(DwarfAttribute::ConstantValue, variant.value);
    out_.end();
  }
  out_.end_children();
}

void TypeEntries::write_function_pointer(TypeId id) {
  const EntryLabel function = out_.new_label();
  write_pointer(labels_[id], function);
  out_.begin(DwarfTag::FunctionType, function);
  out_.reference(DwarfAttribute::Type, label_of(module_.types[id].element));
  out_.end_with_children();
  for (const StructField& parameter : items_in(module_.fields, module_.types[id].fields)) {
    out_.begin(DwarfTag::Parameter);
    out_.reference(DwarfAttribute::Type, label_of(parameter.type));
    out_.end();
  }
  out_.end_children();
}

void TypeEntries::write_member(std::string_view name, EntryLabel type, u64 offset) {
  out_.begin(DwarfTag::Member);
  out_.text(DwarfAttribute::Name, name);
  out_.reference(DwarfAttribute::Type, type);
  out_.number(DwarfAttribute::MemberOffset, offset);
  out_.end();
}

void TypeEntries::write_pointer(EntryLabel label, EntryLabel pointee) {
  out_.begin(DwarfTag::Pointer, label);
  out_.number(DwarfAttribute::ByteSize, 8);
  out_.reference(DwarfAttribute::Type, pointee);
  out_.end();
}

}  // namespace nx::elf
