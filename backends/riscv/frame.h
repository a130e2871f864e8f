// backends/riscv/frame.h: a function's frame, its prologue and its epilogue.
//
// From the stack pointer up: the stack arguments of calls, objects and spill slots, and the saved registers. The stack
// pointer does not move after the prologue, so there is no frame pointer.
#pragma once

#include "backends/riscv/assembler.h"
#include "backends/riscv/machine_code.h"

namespace nx::riscv {

class Frame {
 public:
  // Adds the spill slots to the frame objects, and places them all.
  Frame(MachineCode& machine, const Allocation& allocation, Assembler& assembler, bool with_steps);

  i64 object(u32 index) const { return static_cast<i64>(objects_[index].offset); }
  i64 slot(u32 index) const { return object(first_slot_ + index); }

  bool is_empty() const { return size_ == 0; }
  bool is_built() const { return is_built_; }
  // For code that is not reached from the instruction before it.
  void assume_built(bool is_built);
  void emit_prologue();
  // Does nothing where no frame is built.
  void emit_epilogue();
  // These stand around a call that never returns, which needs no frame. They keep `ra` for whoever unwinds the stack.
  void begin_last_call() const;
  void end_last_call() const;

 private:
  // Calls `visit` with each saved register and its distance below the caller's stack pointer.
  template <typename Visit>
  void for_each_saved(Visit visit) const;
  bool needs_link_kept() const { return with_steps_ && !(is_built_ && saved_.has(gpr(kRa))); }
  void describe(i64 size, bool is_saved) const;
  void lower_with_probes(i64 bytes) const;

  Assembler& assembler_;
  std::span<const FrameObject> objects_;
  RegSet saved_;
  u32 first_slot_ = 0;
  i64 size_ = 0;
  i64 first_step_ = 0;  // how far the stack pointer has moved when the registers are saved
  bool with_steps_;
  bool is_built_ = false;
};

}  // namespace nx::riscv
