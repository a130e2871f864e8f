// backends/x86/frame.h: a function's stack frame, and the code that builds and removes it.
//
// From the caller down: stack arguments, the return address, saved registers, stack objects and spill slots, and the
// arguments of calls. Only a function that aligns its own stack has a frame pointer.
#pragma once

#include "backends/x86/assembler.h"
#include "backends/x86/machine_code.h"
#include "regalloc/allocation.h"

namespace nx::x86 {

class Frame {
 public:
  // Adds the spill slots to the frame objects, and places them all.
  Frame(MachineCode& machine, const Allocation& allocation, Assembler& assembler, bool describes_steps);

  bool is_empty() const { return saved_ == 0 && size_ == 0 && alignment_ == 0; }
  // Whether the prologue leaves every register alone, so that it need not come first.
  bool can_wait() const;

  // Whether the code that comes next runs after the prologue.
  bool is_built() const { return is_built_; }
  void assume_built(bool is_built);
  void emit_prologue();
  void emit_epilogue();

  // These three give memory operands.
  Arg slot(u32 number, u32 size) const { return object(first_slot_ + number).sized(size); }
  Arg object(u32 number) const;
  Arg stack_arguments() const;

 private:
  i64 saved_bytes() const { return i64{8} * (std::popcount(saved_) + (alignment_ != 0 ? 1 : 0)); }
  void reserve();
  void probe_page();
  void move_stack_pointer(i64 bytes);
  void describe_depth();
  void describe_saved(Gpr reg, i64 depth);

  Assembler& assembler_;
  std::span<const FrameObject> objects_;
  u32 first_slot_;
  u32 saved_;      // a mask, without the frame pointer
  u32 alignment_;  // 0 if the caller's will do
  u64 size_ = 0;   // below the saved registers
  bool describes_steps_;
  bool is_built_ = false;
  i64 depth_ = 0;  // of the stack pointer below the caller's, in a prologue or an epilogue
};

}  // namespace nx::x86
