// backends/wasm/link.h: a whole WebAssembly module, with every index and address settled, and its two formats.
#pragma once

#include "backends/common/compiled_program.h"
#include "backends/common/link_errors.h"
#include "backends/common/put_bytes.h"
#include "backends/wasm/opcodes.h"

namespace nx::wasm {

struct FunctionType {
  std::vector<ValueType> params;
  std::vector<ValueType> results;

  bool operator<(const FunctionType& other) const {
    return std::tie(params, results) < std::tie(other.params, other.results);
  }
};

struct ImportName {
  std::string_view module;
  std::string_view field;
};

// What an extern function of this name is imported as.
ImportName import_name(std::string_view name);

struct LinkedFunction {
  std::string_view name;
  FuncId source;  // none for the entry point
  u32 type = 0;
  bool is_exported = false;
  Bytes code;  // empty for an import
};

struct Segment {
  u32 address = 0;
  Bytes bytes;
};

// Its names point into the module that it was made from. The memory and the stack pointer are exported too.
struct LinkedModule {
  std::vector<FunctionType> types;
  std::vector<LinkedFunction> functions;  // the imports first
  u32 import_count = 0;
  bool has_table = false;
  std::vector<u32> table;  // the functions in slots 1 and up; a null function pointer finds slot 0 empty
  u32 memory_pages = 0;
  std::vector<Segment> segments;

  std::span<const LinkedFunction> imports() const { return std::span(functions).first(import_count); }
  std::span<const LinkedFunction> definitions() const { return std::span(functions).subspan(import_count); }
};

// Nothing after an error.
std::optional<LinkedModule> link(const CompiledProgram& program, const LinkErrors& errors);

Bytes write_binary(const LinkedModule& linked);
// In the text format. It assembles to the bytes of `write_binary`, but for the names.
std::string write_text(const LinkedModule& linked);

}  // namespace nx::wasm
