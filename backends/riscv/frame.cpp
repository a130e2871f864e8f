#include "backends/riscv/frame.h"

#include <bit>

namespace nx::riscv {
namespace {

using enum Opcode;

// Half a page: a caller may have touched only the top of its frame, and this function may touch only the bottom of its
// own, yet the two must not have a whole guard page between them.
constexpr i64 kProbeDistance = 2048;
constexpr i64 kLargestSmallFrame = kProbeDistance - kStackAlignment;

// The numbers of the general registers, then of the float registers, are DWARF's too.
u8 dwarf_number(PhysReg reg) { return static_cast<u8>(reg_index(reg)); }

}  // namespace

Frame::Frame(MachineCode& machine, const Allocation& allocation, Assembler& assembler, bool with_steps)
    : assembler_(assembler), saved_(allocation.used_callee_saved), with_steps_(with_steps) {
  std::vector<FrameObject>& objects = machine.frame_objects;
  first_slot_ = static_cast<u32>(objects.size());
  for (const RegKind kind : allocation.slots) {
    objects.push_back({kind.reg_class == RegClass::Group ? kind.units() * kVectorRegisterBytes : 8, 8});
  }
  const u64 end =
      place_frame_objects(std::span(objects).subspan(kIncomingArguments + 1), objects[kOutgoingArguments].size);
  const u64 saved_bytes = 8 * static_cast<u64>(std::popcount(saved_.masks[0]) + std::popcount(saved_.masks[1]));
  size_ = static_cast<i64>(align_up(end + saved_bytes, kStackAlignment));
  first_step_ = size_ <= kLargestSmallFrame ? size_ : static_cast<i64>(align_up(saved_bytes, kStackAlignment));
  objects[kIncomingArguments].offset = static_cast<u64>(size_);
  objects_ = objects;
}

template <typename Visit>
void Frame::for_each_saved(Visit visit) const {
  i64 depth = 0;
  for (const RegClass reg_class : {RegClass::Int, RegClass::Float}) {
    for (u32 rest = saved_.mask(reg_class); rest != 0; rest &= rest - 1) {
      visit(phys_reg(reg_class, static_cast<u32>(std::countr_zero(rest))), depth += 8);
    }
  }
}

void Frame::describe(i64 size, bool is_saved) const {
  if (!with_steps_) return;
  if (is_saved) assembler_.mark_frame(FrameStep::Kind::Remember);
  assembler_.mark_frame(FrameStep::Kind::FrameIs, kSp, size);
  if (!is_saved) return;
  for_each_saved(
      [&](PhysReg reg, i64 depth) { assembler_.mark_frame(FrameStep::Kind::Saved, dwarf_number(reg), -depth); });
}

void Frame::assume_built(bool is_built) {
  if (std::exchange(is_built_, is_built) == is_built || !with_steps_ || is_empty()) return;
  if (is_built) return describe(size_, true);
  assembler_.mark_frame(FrameStep::Kind::Restore);
}

// Touches the stack on the way down, so that no guard page is skipped.
void Frame::lower_with_probes(i64 bytes) const {
  if (const i64 whole = bytes / kProbeDistance * kProbeDistance; whole != 0) {
    const Label again = assembler_.new_label();
    assembler_.add_integer(kScratch, kSp, -whole);
    if (with_steps_) assembler_.mark_frame(FrameStep::Kind::FrameIs, kScratch, first_step_ + whole);
    assembler_.bind(again);
    assembler_.emit(Addi, {kSp, kSp}, -kProbeDistance);
    assembler_.emit(Sd, {kZero, kSp});
    assembler_.branch(Bne, kSp, kScratch, again);
  }
  assembler_.add_integer(kSp, kSp, -(bytes % kProbeDistance));
  describe(size_, false);
}

void Frame::emit_prologue() {
  assume_built(false);
  is_built_ = true;
  if (is_empty()) return;
  assembler_.add_integer(kSp, kSp, -first_step_);
  for_each_saved([&](PhysReg reg, i64 depth) {
    assembler_.emit(class_of(reg) == RegClass::Int ? Sd : Fsd, {number_of(reg), kSp}, first_step_ - depth);
  });
  describe(first_step_, true);
  if (size_ != first_step_) lower_with_probes(size_ - first_step_);
}

void Frame::begin_last_call() const {
  if (!needs_link_kept()) return;
  const i64 size = (is_built_ ? size_ : 0) + kStackAlignment;
  assembler_.emit(Addi, {kSp, kSp}, -i64{kStackAlignment});
  assembler_.emit(Sd, {kRa, kSp});
  assembler_.mark_frame(FrameStep::Kind::Remember);
  assembler_.mark_frame(FrameStep::Kind::FrameIs, kSp, size);
  assembler_.mark_frame(FrameStep::Kind::Saved, kRa, -size);
}

void Frame::end_last_call() const {
  if (needs_link_kept()) assembler_.mark_frame(FrameStep::Kind::Restore);
}

void Frame::emit_epilogue() {
  if (!is_built_ || is_empty()) return;
  assembler_.add_integer(kSp, kSp, size_ - first_step_);
  if (size_ != first_step_) describe(first_step_, false);
  for_each_saved([&](PhysReg reg, i64 depth) {
    assembler_.emit(class_of(reg) == RegClass::Int ? Ld : Fld, {number_of(reg), kSp}, first_step_ - depth);
  });
  assembler_.add_integer(kSp, kSp, first_step_);
  assume_built(false);
}

}  // namespace nx::riscv
