// backends/riscv/select_system.cpp: Linux's system calls and threads, and the instructions of machine mode.
#include "backends/riscv/assembler.h"
#include "backends/riscv/selector.h"

namespace nx::riscv {
namespace {

using enum Opcode;
using namespace operands;

constexpr i64 kCloneCall = 220;
constexpr i64 kExitThreadCall = 93;
// VM, FS, FILES, SIGHAND, THREAD and SYSVSEM. QEMU refuses a thread with any fewer.
constexpr i64 kThreadFlags = 0x50F00;
constexpr i64 kEverythingBeforeEverything = 0xFF;

// The kernel does not keep the vector registers.
constexpr RegSet kSystemCallClobbers = RegSet::of(0, 0, ~0U);

VReg select_system_call(Selector& s, const Instr& instr) {
  const VReg result = s.new_gpr();
  const std::span<const VReg> values = s.regs_of(s.body().operands(instr));
  const u8 clobbers = s.code().clobber_set(kSystemCallClobbers);
  s.code().add(machine_opcode(Ecall), {def_fixed(result, gpr(kA0)), use_fixed(values[0], gpr(kA7))}).clobbers =
      clobbers;
  for (u32 i = 1; i < values.size(); ++i) s.code().add_operand(use_fixed(values[i], gpr(kA0 + i - 1)));
  return result;
}

// The stack's top is in a1, the entry in a5 and its argument in a6. The new thread starts with the same registers.
void expand_clone(Assembler& as, std::span<const u8> /*regs*/, i64 /*immediate*/) {
  const Label in_parent = as.new_label();
  as.emit(Andi, {kA1, kA1}, -i64{kStackAlignment});
  as.load_integer(kA0, kThreadFlags);
  as.load_integer(kA7, kCloneCall);
  as.emit(Ecall);
  as.branch(Bne, kA0, kZero, in_parent);
  as.emit(Addi, {kA0, kA6});
  as.emit(Jalr, {kRa, kA5});
  as.load_integer(kA0, 0);
  as.load_integer(kA7, kExitThreadCall);
  as.emit(Ecall);
  as.bind(in_parent);
}

VReg select_clone(Selector& s, const Instr& instr) {
  const VReg result = s.new_gpr();
  const std::span<const VReg> in = s.regs_of(s.body().operands(instr));
  const u8 clobbers = s.code().clobber_set(kSystemCallClobbers | RegSet::of(1U << kA1 | 1U << kA7));
  s.sequence(expand_clone, {def_fixed(result, gpr(kA0)), use_fixed(in[0], gpr(kA1)), use_fixed(in[1], gpr(kA5)),
                            use_fixed(in[2], gpr(kA6))})
      .clobbers = clobbers;
  return result;
}

void expand_frame_state(Assembler& as, std::span<const u8> regs, i64 /*immediate*/) {
  as.emit(Auipc, {kScratch});
  as.emit(Sd, {kScratch, regs[0]}, 0);
  as.emit(Sd, {kSp, regs[0]}, 8);
  as.emit(Sd, {kS0, regs[0]}, 16);
}

}  // namespace

VReg select_system(Selector& s, const Instr& instr) {
  switch (instr.op) {
    case Op::Syscall: return select_system_call(s, instr);
    case Op::ThreadClone: return select_clone(s, instr);
    case Op::Rdtsc: return s.op(Csrrs, {{}}, kTime);
    case Op::CsrRead: return s.op(Csrrs, {{}}, instr.imm);
    case Op::CsrWrite: s.effect(Csrrw, {{}, s.arg(instr.inline_operands[0])}, instr.imm); break;
    case Op::FrameState: s.sequence(expand_frame_state, {use(s.reg(instr.inline_operands[0]))}); break;
    case Op::Wfi: s.effect(Wfi); break;
    case Op::Mret: s.effect(Mret); break;
    case Op::Fence: s.effect(Fence, {}, kEverythingBeforeEverything); break;
    default: no_arm(instr);
  }
  return {};
}

}  // namespace nx::riscv
