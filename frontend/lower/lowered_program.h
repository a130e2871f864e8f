// frontend/lower/lowered_program.h: the module of a checked program, and what each source declaration became in it.
// Nothing changes it once it is declared, so the threads that lower bodies share it.
#pragma once

#include "frontend/check/program.h"
#include "frontend/lower/conventions.h"
#include "frontend/lower/shapes.h"
#include "ir/module.h"

namespace nx::front::lowering {

struct LoweredProgram {
  LoweredProgram(const Program& program, const Target& target)
      : program(program), module(target), shapes(program.types), conventions(program.types, shapes, module) {}

  const Program& program;
  Module module;
  Shapes shapes;
  Conventions conventions;

  // These have no entry for what the roots do not reach.
  Pool<InstanceId, FuncId> functions;
  Pool<VariableId, GlobalId> variables;
  Pool<ConstantId, GlobalId> constant_data;  // nor for a constant that is cheaper to write than to copy

  Pool<FuncId, InstanceId> instances;
  bool shows_variables = false;
  Pool<SourceTypeId, TypeId> variable_types;  // only then
  GlobalId source_files;                      // the `str` of each file's path, for traps
};

// C may be on the other side of a pointer, and a tail call needs both of its ends to agree.
inline Abi abi_of(const Instance& instance) {
  const bool is_private = instance.linkage == Linkage::Internal && !instance.is_address_taken &&
                          !instance.makes_tail_call && !instance.is_tail_called;
  return is_private || instance.is_for_gpu ? Abi::Internal : Abi::C;
}

// Fills the module with what the roots reach.
void declare_program(LoweredProgram& lowered, const SourceMap& sources);

}  // namespace nx::front::lowering
