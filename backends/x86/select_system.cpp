// backends/x86/select_system.cpp: system calls, threads, counters and the processor's identity.
#include "backends/x86/assembler.h"
#include "backends/x86/scalar_arms.h"

namespace nx::x86 {
namespace {

using namespace operands;

constexpr Gpr kSyscallRegisters[] = {Rax, Rdi, Rsi, Rdx, R10, R8, R9};
constexpr u32 kSyscallClobbers = 1U << Rcx | 1U << R11;
constexpr i64 kCloneCall = 56;
constexpr i64 kThreadExitCall = 60;
// Shares memory, the file system, files, signal handlers, the thread group and semaphores.
constexpr i64 kThreadFlags = 0x50F00;

void select_syscall(Selector& s, const Instr& instr) {
  const std::span<const VReg> inputs = s.regs_of(s.body().operands(instr));
  const VReg result = s.reg(instr.result);
  s.emit(Opcode::Syscall);
  for (size_t position = 0; position < inputs.size(); ++position) {
    add_implicit(s, {use_fixed(inputs[position], physical(kSyscallRegisters[position]))});
  }
  add_implicit(s, {def_fixed(result, physical(Rax))}, kSyscallClobbers);
}

// The new thread starts with these registers and an empty stack, so the entry waits in r9 and its argument in rdx.
void clone_thread(Assembler& assembler, std::span<const Arg>, i64) {
  const Label in_parent = assembler.new_label();
  assembler.emit(Opcode::Syscall);
  assembler.emit(Opcode::Test, {Arg::gpr(Rax), Arg::gpr(Rax)});
  assembler.jump(in_parent, Condition::NotEqual);
  assembler.zero(Arg::gpr(Rbp));
  assembler.move(Arg::gpr(Rdi), Arg::gpr(Rdx));
  assembler.emit(Opcode::CallTo, {Arg::gpr(R9)});
  assembler.move_immediate(Rax, kThreadExitCall);
  assembler.zero(Arg::gpr(Rdi));
  assembler.emit(Opcode::Syscall);
  assembler.bind(in_parent);
}

void select_thread_clone(Selector& s, const Instr& instr) {
  const VReg stack = s.binary(Opcode::And, 8, s.reg(instr.inline_operands[0]), imm(-16));
  s.sequence(clone_thread,
             {def_fixed(s.reg(instr.result), physical(Rax)), use_fixed(s.integer(kCloneCall), physical(Rax)),
              use_fixed(s.integer(kThreadFlags), physical(Rdi)), use_fixed(stack, physical(Rsi)),
              use_fixed(s.reg(instr.inline_operands[1]), physical(R9)),
              use_fixed(s.reg(instr.inline_operands[2]), physical(Rdx))});
  add_implicit(s, {}, kSyscallClobbers);
}

// For an instruction that was just added, and gives its result in edx and eax.
void join_halves(Selector& s, const Instr& instr) {
  const VReg low = s.new_gpr();
  const VReg high = s.new_gpr();
  add_implicit(s, {def_fixed(low, physical(Rax)), def_fixed(high, physical(Rdx))});
  const VReg shifted = s.binary(Opcode::Shl, 8, high, imm(32));
  s.bind(instr.result, s.binary(Opcode::Or, 8, low, in(shifted)));
}

void select_cpuid(Selector& s, const Instr& instr) {
  constexpr Gpr kAnswers[] = {Rax, Rbx, Rcx, Rdx};
  std::array<VReg, std::size(kAnswers)> words;
  s.emit(Opcode::Cpuid);
  add_implicit(s, {use_fixed(s.reg(instr.inline_operands[0]), physical(Rax)),
                   use_fixed(s.reg(instr.inline_operands[1]), physical(Rcx))});
  for (size_t word = 0; word < words.size(); ++word) {
    words[word] = s.new_gpr();
    add_implicit(s, {def_fixed(words[word], physical(kAnswers[word]))});
  }
  if (instr.op == Op::CpuidEbx) return s.bind(instr.result, words[1]);
  const Operand to = s.address(instr.inline_operands[2], 0, 4);
  for (u32 word = 0; word < words.size(); ++word) s.emit(Opcode::Mov, {to.plus(4 * i64{word}), in(words[word], 4)});
}

void store_frame_state(Assembler& assembler, std::span<const Arg> operands, i64) {
  const u8 to = operands[0].reg;
  assembler.move(Arg::memory(to, 8), Arg::gpr(Rsp));
  assembler.move(Arg::memory(to, 16), Arg::gpr(Rbp));
  assembler.emit(Opcode::Lea, {Arg::gpr(Rax), Arg::anchored(Anchor::NextInstruction, 0)});
  assembler.move(Arg::memory(to), Arg::gpr(Rax));
}

void select_frame_state(Selector& s, const Instr& instr) {
  s.sequence(store_frame_state, {use_fixed(s.reg(instr.inline_operands[0]), physical(Rdi))});
  add_implicit(s, {}, 1U << Rax);
}

}  // namespace

void select_system(Selector& s, const Instr& instr) {
  switch (instr.op) {
    case Op::Syscall: return select_syscall(s, instr);
    case Op::FrameState: return select_frame_state(s, instr);
    case Op::ThreadClone: return select_thread_clone(s, instr);
    case Op::Rdtsc:
      s.emit(Opcode::Lfence);  // or a later reading could be taken first
      s.emit(Opcode::Rdtsc);
      return join_halves(s, instr);
    case Op::Xgetbv:
      s.emit(Opcode::Xgetbv);
      add_implicit(s, {use_fixed(s.integer(0), physical(Rcx))});
      return join_halves(s, instr);
    case Op::CpuidEbx:
    case Op::Cpuid: return select_cpuid(s, instr);
    default: no_arm(instr);
  }
}

}  // namespace nx::x86
