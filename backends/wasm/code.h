// backends/wasm/code.h: the instructions of one function, as they are selected. Adding one may merge it with those
// just before it, which spares selection from knowing what its neighbours wrote.
#pragma once

#include "backends/common/function_code.h"
#include "backends/wasm/opcodes.h"

namespace nx::wasm {

using LocalId = Id<struct LocalTag>;
using VectorBytes = std::array<u8, 16>;

// An open block, loop or if, as the number of those around it.
struct Label {
  u32 level = 0;
};

class Code {
 public:
  // Keeps its memory. The first locals are the parameters.
  void reset(std::span<const Param> params);
  LocalId add_local(ValueType type) { return locals_.add(type); }
  ValueType type_of(LocalId id) const { return locals_[id]; }

  // `immediate` is a constant's bits, an offset, a lane or a global.
  void add(Opcode opcode, u64 immediate = 0);
  void add(std::initializer_list<Opcode> opcodes);
  void add_i32(i64 value) { add(Opcode::I32Const, static_cast<u64>(sign_extend(static_cast<u64>(value), 32))); }
  void add_i64(i64 value) { add(Opcode::I64Const, static_cast<u64>(value)); }
  void add_with_bytes(Opcode opcode, const VectorBytes& bytes);
  void get(LocalId id) { add(Opcode::LocalGet, id.index); }
  void set(LocalId id) { add(Opcode::LocalSet, id.index); }
  void tee(LocalId id) { add(Opcode::LocalTee, id.index); }
  // Turns the 0 or 1 on the stack into the other.
  void negate_condition() { add(Opcode::I32Eqz); }

  // These leave a gap that linking fills.
  void add_address(SymbolRef symbol, i64 addend = 0);
  void add_call(Opcode opcode, FuncId callee);
  void add_indirect_call(Opcode opcode, SignatureId signature);

  Label open(Opcode opcode, ValueType result = ValueType::None);
  void close();
  // False just after an instruction that never goes on to the next.
  bool is_reachable() const;
  void jump(Opcode opcode, Label label) { add(opcode, label.level); }
  // The last label is the default.
  void jump_by_table(std::span<const Label> labels);

  // The locals' declarations and the instructions, as the code section holds them.
  FunctionCode encode(bool has_results);

 private:
  struct Instruction {
    Opcode opcode;
    bool is_relocated = false;
    u32 extra = 0;      // the length of a label table
    u64 immediate = 0;  // or where it is, in one of the vectors below
  };

  // The instruction that many from the end has this opcode.
  bool ends_with(Opcode opcode, size_t distance = 1) const;
  bool ends_with_mask(u64 mask) const;
  bool merge(Opcode opcode, u64 immediate);
  bool merge_negation();
  bool merge_extension(Opcode opcode);
  bool merge_store(Opcode opcode, u64 offset);
  void add_relocated(Opcode opcode, Relocation relocation);
  void encode_locals(std::vector<u8>& out);
  void encode_immediate(const Instruction& instruction, std::vector<u8>& out) const;

  std::vector<Instruction> instructions_;
  std::vector<VectorBytes> vectors_;
  std::vector<Label> label_tables_;
  std::vector<Relocation> relocations_;
  Pool<LocalId, ValueType> locals_;
  std::vector<u32> local_numbers_;  // once those of one type stand together
  u32 param_count_ = 0;
  u32 depth_ = 0;
};

}  // namespace nx::wasm
