// backends/riscv/interrupt.cpp: the state goes on the interrupted code's stack: a TrapFrame, and below it the vector
// registers, whose size only the processor knows. The frame points at those, and they stay where they are while their
// task is suspended. So a handler switches tasks by copying frames.
#include "backends/riscv/interrupt.h"

namespace nx::riscv {
namespace {

using enum Opcode;

// TrapFrame in runtime/std/riscv.nx.
constexpr i64 kPcField = 0;
constexpr i64 kGprFields = 8;
constexpr i64 kFloatFields = kGprFields + 256;
constexpr i64 kFcsrField = kFloatFields + 256;
constexpr i64 kStatusField = kFcsrField + 8;
constexpr i64 kVectorsField = kStatusField + 8;
constexpr i64 kTrapFrameBytes = kVectorsField + 8;

// These stand before the vector registers.
constexpr std::array<Csr, 4> kVectorCsrs{kVl, kVtype, kVcsr, kVstart};
constexpr i64 kVectorCsrBytes = 8 * kVectorCsrs.size();

// What the code here uses itself.
constexpr u32 kOwnGprs = 1U << kRa | 1U << kT0 | 1U << kT1 | 1U << kScratch;

RegSet changed_registers(const MachineFunction& function, const Allocation& allocation) {
  RegSet changed;
  const auto note = [&](const ValueLoc& place) {
    if (place.is_register()) changed.add(place.reg, place.type.units());
  };
  std::ranges::for_each(allocation.operands, note);
  for (const Edit& edit : allocation.edits) note(edit.to);
  for (const MachineInstr& instr : function.instrs) changed = changed | function.clobber_sets[instr.clobbers];
  if (changed.mask(RegClass::Group) != 0) changed.add(phys_reg(RegClass::Group, kMask));
  return (changed | RegSet::of(kOwnGprs)) & kCallClobbers;
}

class InterruptEntry {
 public:
  InterruptEntry(Assembler& as, RegSet saved, bool takes_frame)
      : as_(as),
        saved_(saved),
        takes_frame_(takes_frame),
        has_vectors_(saved.mask(RegClass::Group) != 0 && as.features().has(Feature::RvV)) {}

  void emit() {
    const Label handler = as_.new_label();
    as_.emit(Addi, {kSp, kSp}, -kTrapFrameBytes);
    move_scalars(Sd, Fsd);
    for_each_csr([&](Csr csr, i64 field) { save_csr(csr, kSp, field); });
    // The interrupted code may have set another rounding mode.
    if (saves_fcsr()) as_.emit(Csrrw, {kZero, kZero}, kFrm);
    if (takes_frame_) describe_frame();
    if (has_vectors_) save_vectors();
    as_.jump(handler, kRa);
    if (has_vectors_) restore_vectors();
    for_each_csr([&](Csr csr, i64 field) { restore_csr(csr, kSp, field); });
    move_scalars(Ld, Fld);
    as_.emit(takes_frame_ ? Ld : Addi, {kSp, kSp}, takes_frame_ ? kGprFields + i64{8} * kSp : kTrapFrameBytes);
    as_.emit(Mret);
    as_.bind(handler);
  }

 private:
  bool saves_fcsr() const { return saved_.mask(RegClass::Float) != 0 || has_vectors_; }

  template <typename Visit>
  void for_each_csr(Visit visit) const {
    if (saves_fcsr()) visit(kFcsr, kFcsrField);
    if (!takes_frame_) return;
    visit(kMepc, kPcField);
    visit(kMstatus, kStatusField);
  }

  void save_csr(Csr csr, u8 base, i64 offset) {
    as_.emit(Csrrs, {kT0, kZero}, csr);
    as_.emit(Sd, {kT0, base}, offset);
  }

  void restore_csr(Csr csr, u8 base, i64 offset) {
    as_.emit(Ld, {kT0, base}, offset);
    as_.emit(Csrrw, {kZero, kT0}, csr);
  }

  void move_scalars(Opcode general, Opcode floating) {
    for (u8 number = 0; number < kRegsPerClass; ++number) {
      if (saved_.has(gpr(number))) as_.emit(general, {number, kSp}, kGprFields + i64{8} * number);
      if (saved_.has(phys_reg(RegClass::Float, number)))
        as_.emit(floating, {number, kSp}, kFloatFields + i64{8} * number);
    }
  }

  void describe_frame() {
    as_.emit(Addi, {kT0, kSp}, kTrapFrameBytes);
    as_.emit(Sd, {kT0, kSp}, kGprFields + i64{8} * kSp);
    as_.emit(Sd, {kZero, kSp}, kGprFields);
    as_.emit(Sd, {kZero, kSp}, kVectorsField);
    as_.emit(Addi, {kA0, kSp});
  }

  // Into t0.
  void measure_vectors() {
    as_.emit(Csrrs, {kT0, kZero}, kVlenb);
    as_.emit(Slli, {kT0, kT0}, 5);
    as_.emit(Addi, {kT0, kT0}, kVectorCsrBytes);
  }

  // The state is at t1.
  void move_vector_registers(Opcode opcode) {
    as_.emit(Csrrs, {kT0, kZero}, kVlenb);
    as_.emit(Slli, {kT0, kT0}, 3);
    as_.emit(Addi, {kScratch, kT1}, kVectorCsrBytes);
    for (u8 first = 0; first < kRegsPerClass; first += 8) {
      if ((saved_.mask(RegClass::Group) >> first & 0xFF) == 0) continue;
      as_.emit(opcode, {first, kScratch});
      as_.emit(Add, {kScratch, kScratch, kT0});
    }
  }

  void save_vectors() {
    measure_vectors();
    as_.emit(Sub, {kT1, kSp, kT0});
    as_.emit(Sd, {kT1, kSp}, kVectorsField);
    as_.emit(Addi, {kSp, kT1});
    for (u32 i = 0; i < kVectorCsrs.size(); ++i) save_csr(kVectorCsrs[i], kT1, i64{8} * i);
    as_.emit(Csrrw, {kZero, kZero}, kVstart);
    move_vector_registers(Vs8r);
  }

  // A task that has not run yet has none.
  void restore_vectors() {
    const Label done = as_.new_label();
    measure_vectors();
    as_.emit(Add, {kSp, kSp, kT0});
    as_.emit(Ld, {kT1, kSp}, kVectorsField);
    as_.branch(Beq, kT1, kZero, done);
    move_vector_registers(Vl8r);
    as_.emit(Ld, {kT0, kT1}, 0);
    as_.emit(Ld, {kScratch, kT1}, 8);
    as_.emit(Vsetvl, {kZero, kT0, kScratch});
    for (u32 i = 2; i < kVectorCsrs.size(); ++i) restore_csr(kVectorCsrs[i], kT1, i64{8} * i);
    as_.bind(done);
  }

  Assembler& as_;
  RegSet saved_;
  bool takes_frame_;
  bool has_vectors_;
};

}  // namespace

void emit_interrupt_entry(Assembler& assembler, const MachineFunction& function, const Allocation& allocation,
                          bool takes_frame) {
  constexpr RegSet kEverything = RegSet::of(~(1U << kZero | 1U << kSp), ~0U, ~0U);
  InterruptEntry(assembler, takes_frame ? kEverything : changed_registers(function, allocation), takes_frame).emit();
}

}  // namespace nx::riscv
