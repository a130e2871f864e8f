// backends/wasm/selector.h: what the files that select instructions share. An arm pushes its operands, adds its
// instructions, and leaves its results on the operand stack.
#pragma once

#include "backends/wasm/trees.h"

namespace nx::wasm {

class Selector {
 public:
  Selector(const Module& module, const Body& body, Code& code, Arena& arena);

  const Module& module;
  const Body& body;
  Code& code;
  Arena& arena;
  const Structure structure;

  // Pushing a nested value computes it. So an arm pushes each operand exactly once, on every path, unless it holds it.
  void push(ValueId value);
  void push_operands(const Instr& instr);
  // With its sign extended to all of its i32, if it is narrower.
  void push_signed(ValueId value);
  // The low 32 bits of an integer.
  void push_i32(ValueId value);
  // Computes it now, if it is nested; then it may be pushed any number of times.
  void hold(ValueId value);
  // The instruction of a nested value that has not been pushed, for an arm that covers both. Else null.
  const Instr* nested(ValueId value, Op op) const;

  // Pushes an address, and gives the offset that the access adds to it.
  u32 push_address(ValueId pointer, i64 offset);
  void load(Opcode opcode, ValueId pointer, i64 offset = 0) { code.add(opcode, push_address(pointer, offset)); }

  // A local that is the arm's own until the next tree starts.
  LocalId temporary(ValueType type);
  // Moves the top of the stack to a temporary.
  LocalId keep(ValueType type);

  // Writes the trees of a block, and starts that of its terminator.
  void write_trees(BlockId block);
  void pass_arguments(BlockId block);
  void enter_frame();
  void leave_frame();

 private:
  void select(const Instr& instr);
  void push_constant(ValueId value);
  void push_sum(ValueId pointer, i64 offset);
  void push_scaled_index(ValueId index, u32 scale);
  void lay_out_frame();
  void store_result(ValueId result);

  Roots roots_;
  Locals locals_;
  ArenaVector<LocalId> temporaries_;
  u32 taken_temporaries_ = 0;  // they stand first

  SideTable<InstrId, u32> slot_offsets_;
  u32 frame_size_ = 0;
  u32 frame_alignment_ = 0;
  LocalId frame_pointer_;
  LocalId caller_stack_;  // only where the frame is aligned more strictly than the stack
};

// select_control.cpp
void write_statements(Selector& selector);
void select_control(Selector& selector, const Instr& instr);
// select_switch.cpp: jumps to the label of the successor that the block's `switch` takes.
void write_dispatch(Selector& selector, BlockId block, std::span<const Label> labels);
// select_scalar.cpp
void select_integer(Selector& selector, const Instr& instr);
void select_compare(Selector& selector, const Instr& instr);
void select_float(Selector& selector, const Instr& instr);
void select_convert(Selector& selector, const Instr& instr);
// select_memory.cpp: also the atomics.
void select_memory(Selector& selector, const Instr& instr);
// select_vector.cpp
void select_vector(Selector& selector, const Instr& instr);
// The one instruction that does `op` on lanes of this type.
Opcode vector_opcode(Op op, TypeId lane);
void push_repeated(Code& code, TypeId lane, u64 bits);
// Picks lanes from the two vectors on the stack.
void add_shuffle(Code& code, u32 lane_bytes, std::span<const u8> lanes);
// select_memory_simd.cpp
void select_memory_simd(Selector& selector, const Instr& instr);
// select_dot.cpp
void select_dot(Selector& selector, const Instr& instr);

// For an operation that legalisation should have removed.
[[noreturn]] void no_arm(Op op);

}  // namespace nx::wasm
