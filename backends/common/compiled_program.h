// backends/common/compiled_program.h: the code of every function that a program needs, not yet joined.
#pragma once

#include <optional>

#include "backends/common/function_code.h"

namespace nx {

struct CompiledProgram {
  // What the roots reach once code is generated, extern ones included, in the order of their ids.
  std::vector<FuncId> functions;
  std::vector<GlobalId> globals;

  Pool<FuncId, FunctionCode> code;
  std::optional<FunctionCode> entry_point;  // of an executable
};

inline SymbolRef symbol_of(const DataAddress& address) {
  if (address.function) return {SymbolRef::Kind::Function, address.function.index};
  return {SymbolRef::Kind::Global, address.global.index};
}

// The whole program for the GNU assembler. Its functions were compiled with `BackendOptions::assembly`.
std::string print_assembly(const Module& module, const CompiledProgram& program);

}  // namespace nx
