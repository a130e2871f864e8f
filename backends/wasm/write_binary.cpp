// backends/wasm/write_binary.cpp: the binary format, by chapter 5 of the WebAssembly Core Specification 2.0.
#include "backends/wasm/conventions.h"
#include "backends/wasm/link.h"

namespace nx::wasm {
namespace {

enum class SectionId : u8 { Custom, Type, Import, Function, Table, Memory, Global, Export, Element = 9, Code, Data };
enum class ExternalKind : u8 { Function, Table, Memory, Global };

constexpr u8 kPreamble[] = {0, 'a', 's', 'm', 1, 0, 0, 0};
constexpr u8 kFunctionTypeTag = 0x60;
constexpr u8 kFunctionReference = 0x70;
constexpr u8 kNoMaximum = 0;
constexpr u8 kMutable = 1;
constexpr u8 kActiveSegment = 0;
constexpr u8 kFunctionNames = 1;

// A list, which the format writes after its length.
struct Entries {
  Bytes bytes;
  u32 count = 0;

  Bytes& add() {
    ++count;
    return bytes;
  }
};

template <typename Items>
void put_counted(Bytes& out, const Items& items) {
  put_unsigned(out, items.size());
  for (const auto item : items) out.push_back(static_cast<u8>(item));
}

void put_section(Bytes& out, SectionId id, const Entries& entries) {
  if (entries.count == 0) return;
  Bytes count;
  put_unsigned(count, entries.count);
  out.push_back(static_cast<u8>(id));
  put_unsigned(out, count.size() + entries.bytes.size());
  put_bytes(out, count);
  put_bytes(out, entries.bytes);
}

void put_constant_expression(Bytes& out, u32 value) {
  out.push_back(static_cast<u8>(Opcode::I32Const));
  put_signed(out, value);
  out.push_back(static_cast<u8>(Opcode::End));
}

void put_external(Bytes& out, std::string_view name, ExternalKind kind, u32 number) {
  put_counted(out, name);
  out.push_back(static_cast<u8>(kind));
  put_unsigned(out, number);
}

void put_declarations(Bytes& out, const LinkedModule& linked) {
  Entries types, imports, functions;
  for (const FunctionType& type : linked.types) {
    types.add().push_back(kFunctionTypeTag);
    put_counted(types.bytes, type.params);
    put_counted(types.bytes, type.results);
  }
  for (const LinkedFunction& function : linked.imports()) {
    const ImportName name = import_name(function.name);
    put_counted(imports.add(), name.module);
    put_external(imports.bytes, name.field, ExternalKind::Function, function.type);
  }
  for (const LinkedFunction& function : linked.definitions()) put_unsigned(functions.add(), function.type);
  put_section(out, SectionId::Type, types);
  put_section(out, SectionId::Import, imports);
  put_section(out, SectionId::Function, functions);
}

void put_state(Bytes& out, const LinkedModule& linked) {
  Entries tables{{kFunctionReference, kNoMaximum}, linked.has_table ? 1U : 0U};
  put_unsigned(tables.bytes, 1 + linked.table.size());
  Entries memories{{kNoMaximum}, 1};
  put_unsigned(memories.bytes, linked.memory_pages);
  Entries globals{{static_cast<u8>(ValueType::I32), kMutable}, 1};
  put_constant_expression(globals.bytes, kStackTop);
  put_section(out, SectionId::Table, tables);
  put_section(out, SectionId::Memory, memories);
  put_section(out, SectionId::Global, globals);
}

void put_exports(Bytes& out, const LinkedModule& linked) {
  Entries exports;
  put_external(exports.add(), kMemoryExport, ExternalKind::Memory, 0);
  put_external(exports.add(), kStackPointerExport, ExternalKind::Global, 0);
  for (u32 number = 0; number < linked.functions.size(); ++number) {
    const LinkedFunction& function = linked.functions[number];
    if (function.is_exported) put_external(exports.add(), function.name, ExternalKind::Function, number);
  }
  put_section(out, SectionId::Export, exports);
}

void put_contents(Bytes& out, const LinkedModule& linked) {
  Entries elements{{kActiveSegment}, linked.table.empty() ? 0U : 1U};
  put_constant_expression(elements.bytes, 1);
  put_unsigned(elements.bytes, linked.table.size());
  for (const u32 function : linked.table) put_unsigned(elements.bytes, function);

  Entries code, data;
  for (const LinkedFunction& function : linked.definitions()) put_counted(code.add(), function.code);
  for (const Segment& segment : linked.segments) {
    data.add().push_back(kActiveSegment);
    put_constant_expression(data.bytes, segment.address);
    put_counted(data.bytes, segment.bytes);
  }
  put_section(out, SectionId::Element, elements);
  put_section(out, SectionId::Code, code);
  put_section(out, SectionId::Data, data);
}

// For stack traces and profiles.
void put_names(Bytes& out, const LinkedModule& linked) {
  Entries names;
  for (const LinkedFunction& function : linked.functions) {
    put_unsigned(names.bytes, names.count);
    put_counted(names.add(), function.name);
  }
  Bytes section;
  put_counted(section, std::string_view("name"));
  put_section(section, SectionId{kFunctionNames}, names);
  out.push_back(static_cast<u8>(SectionId::Custom));
  put_counted(out, section);
}

}  // namespace

Bytes write_binary(const LinkedModule& linked) {
  Bytes out(std::begin(kPreamble), std::end(kPreamble));
  put_declarations(out, linked);
  put_state(out, linked);
  put_exports(out, linked);
  put_contents(out, linked);
  put_names(out, linked);
  return out;
}

}  // namespace nx::wasm
