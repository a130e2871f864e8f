// tools/conform/instances.h: an opcode with its types chosen, which is what can be put to the test.
#pragma once

#include <string>
#include <vector>

#include "ir/op_info.h"

namespace nx::conform {

struct Instance {
  const OpInfo* row = nullptr;
  TypeId t = kVoid;
  TypeId result = kVoid;
  std::vector<TypeId> operands;
  i64 imm = 0;

  bool is_accessed(size_t position) const {
    return row->operands[position].is_read || row->operands[position].is_written;
  }
  bool accesses_memory() const;
  // Whether the operand says how far some pointer reaches.
  bool is_count(size_t position) const;
  // "vsext i8x16 -> i16x16"
  std::string text() const;
};

// Whether a row is a function of its operands and their memory, so that made-up inputs can test it.
bool is_drivable(const OpInfo& row);

// With every type that the row allows, and with some values of its immediate.
std::vector<Instance> instances_of(const OpInfo& row);

}  // namespace nx::conform
