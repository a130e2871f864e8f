// backends/x86/frame.cpp: prologues, epilogues and their descriptions for unwinding.
// No two accesses to a growing stack are more than a page apart, so an overflow always meets the guard page.
#include "backends/x86/frame.h"

namespace nx::x86 {
namespace {

constexpr u32 kCallAlignment = 16;
constexpr i64 kWordBytes = 8;
constexpr u64 kPageBytes = 4096;
constexpr u64 kMostUnrolledProbes = 4;
constexpr u8 kDwarfNumbers[] = {0, 2, 1, 3, 7, 6, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15};

constexpr Arg kStackPointer = Arg::gpr(Rsp);
constexpr Arg kFramePointer = Arg::gpr(Rbp);

Gpr lowest_gpr(u32 mask) { return static_cast<Gpr>(std::countr_zero(mask)); }

}  // namespace

Frame::Frame(MachineCode& machine, const Allocation& allocation, Assembler& assembler, bool describes_steps)
    : assembler_(assembler),
      first_slot_(static_cast<u32>(machine.frame_objects.size())),
      saved_(allocation.used_callee_saved.mask(RegClass::Int)),
      alignment_(machine.stack_alignment),
      describes_steps_(describes_steps) {
  for (const RegKind kind : allocation.slots) {
    machine.frame_objects.push_back({kind.size, std::min<u32>(kind.size, std::max(alignment_, kCallAlignment))});
  }
  objects_ = machine.frame_objects;
  size_ = place_frame_objects(machine.frame_objects, machine.outgoing_bytes);
  if (alignment_ != 0) {
    size_ = align_up(size_, alignment_);
  } else if (size_ != 0 || machine.has_calls) {
    const u64 above = kWordBytes + saved_bytes();
    size_ = align_up(above + size_, kCallAlignment) - above;
  }
  if (describes_steps_) assembler_.mark_frame(FrameStep::Kind::Remember);
}

bool Frame::can_wait() const { return alignment_ == 0 && size_ / kPageBytes <= kMostUnrolledProbes; }

Arg Frame::object(u32 number) const {
  return Arg::memory(Rsp, static_cast<i64>(std::min(objects_[number].offset, kLargestFrame)));
}

Arg Frame::stack_arguments() const {
  if (!is_built_) return Arg::memory(Rsp, kWordBytes);
  if (alignment_ != 0) return Arg::memory(Rbp, 2 * kWordBytes);
  return Arg::memory(Rsp, kWordBytes + saved_bytes() + static_cast<i64>(std::min(size_, kLargestFrame)));
}

void Frame::describe_depth() {
  if (describes_steps_ && alignment_ == 0) assembler_.mark_frame(FrameStep::Kind::FrameIs, kDwarfNumbers[Rsp], depth_);
}

void Frame::describe_saved(Gpr reg, i64 depth) {
  if (describes_steps_) assembler_.mark_frame(FrameStep::Kind::Saved, kDwarfNumbers[reg], -depth);
}

void Frame::assume_built(bool is_built) {
  if (std::exchange(is_built_, is_built) == is_built || !describes_steps_ || is_empty()) return;
  if (!is_built) {
    assembler_.mark_frame(FrameStep::Kind::Restore);
    return assembler_.mark_frame(FrameStep::Kind::Remember);
  }
  depth_ = kWordBytes;
  if (alignment_ != 0) {
    describe_saved(Rbp, depth_ += kWordBytes);
    assembler_.mark_frame(FrameStep::Kind::FrameIs, kDwarfNumbers[Rbp], depth_);
  }
  for (u32 rest = saved_; rest != 0; rest &= rest - 1) describe_saved(lowest_gpr(rest), depth_ += kWordBytes);
  depth_ += static_cast<i64>(size_);
  describe_depth();
}

void Frame::move_stack_pointer(i64 bytes) {
  if (bytes == 0) return;
  assembler_.emit(bytes < 0 ? Opcode::Sub : Opcode::Add, {kStackPointer, Arg::immediate(std::abs(bytes))});
  depth_ -= bytes;
  describe_depth();
}

void Frame::probe_page() { assembler_.emit(Opcode::Or, {Arg::memory(Rsp), Arg::immediate(0)}); }

void Frame::reserve() {
  const u64 pages = size_ / kPageBytes;
  if (pages <= kMostUnrolledProbes) {
    for (u64 page = 0; page < pages; ++page) {
      move_stack_pointer(-static_cast<i64>(kPageBytes));
      probe_page();
    }
  } else {
    // While the stack pointer moves, r11 holds where it will stop.
    const Label next_page = assembler_.new_label();
    assembler_.move_immediate(R11, -static_cast<i64>(pages * kPageBytes));
    assembler_.emit(Opcode::Add, {Arg::gpr(R11), kStackPointer});
    depth_ += static_cast<i64>(pages * kPageBytes);
    if (describes_steps_ && alignment_ == 0)
      assembler_.mark_frame(FrameStep::Kind::FrameIs, kDwarfNumbers[R11], depth_);
    assembler_.bind(next_page);
    assembler_.emit(Opcode::Sub, {kStackPointer, Arg::immediate(kPageBytes)});
    probe_page();
    assembler_.emit(Opcode::Cmp, {kStackPointer, Arg::gpr(R11)});
    assembler_.jump(next_page, Condition::NotEqual);
    describe_depth();
  }
  if (size_ > kLargestFrame) assembler_.emit(Opcode::Ud2);
  move_stack_pointer(-static_cast<i64>(size_ % kPageBytes));
}

void Frame::emit_prologue() {
  assume_built(false);
  is_built_ = true;
  depth_ = kWordBytes;
  if (alignment_ != 0) {
    assembler_.emit(Opcode::Push, {kFramePointer});
    describe_saved(Rbp, depth_ += kWordBytes);
    if (describes_steps_) assembler_.mark_frame(FrameStep::Kind::FrameIs, kDwarfNumbers[Rsp], depth_);
    assembler_.move(kFramePointer, kStackPointer);
    if (describes_steps_) assembler_.mark_frame(FrameStep::Kind::FrameIs, kDwarfNumbers[Rbp], depth_);
  }
  for (u32 rest = saved_; rest != 0; rest &= rest - 1) {
    assembler_.emit(Opcode::Push, {Arg::gpr(lowest_gpr(rest))});
    describe_saved(lowest_gpr(rest), depth_ += kWordBytes);
    describe_depth();
  }
  if (alignment_ != 0) {
    assembler_.emit(Opcode::And, {kStackPointer, Arg::immediate(-i64{alignment_})});
    if (size_ + alignment_ >= kPageBytes) probe_page();
  }
  reserve();
}

void Frame::emit_epilogue() {
  if (!is_built_) return;
  const auto size = static_cast<i64>(std::min(size_, kLargestFrame));
  depth_ = kWordBytes + saved_bytes() + size;
  if (alignment_ != 0) {
    assembler_.emit(Opcode::Lea, {kStackPointer, Arg::memory(Rbp, kWordBytes - saved_bytes())});
  } else {
    move_stack_pointer(size);
  }
  for (u32 rest = saved_; rest != 0;) {
    const auto reg = static_cast<Gpr>(std::bit_width(rest) - 1);
    rest ^= 1U << reg;
    assembler_.emit(Opcode::Pop, {Arg::gpr(reg)});
    depth_ -= kWordBytes;
    describe_depth();
  }
  if (alignment_ != 0) assembler_.emit(Opcode::Pop, {kFramePointer});
  assume_built(false);
}

}  // namespace nx::x86
