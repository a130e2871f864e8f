// selftest/backends/riscv_branches.cpp: where relaxation gives up, a short loop still leaves the scratch register
// alone. The loop that probes the stack keeps its bound there.
#include "backends/riscv/assembler.h"
#include "selftest/selftest.h"

namespace nx::riscv {
namespace {

// Each branch just reaches its target, until the next one, which it jumps over, has grown. The last does not reach.
void add_cascade(Assembler& assembler, u32 branches) {
  constexpr u32 kWordsInReach = 1023;
  constexpr u32 kWordsApart = 600;
  const auto fill = [&](u32 words) {
    for (u32 i = 0; i < words; ++i) assembler.emit(Opcode::Addi, {kA0, kA0}, 1);
  };
  Label open = assembler.new_label();
  assembler.branch(Opcode::Beq, kA0, kA1, open);
  fill(kWordsApart - 1);
  for (u32 i = 1; i < branches; ++i) {
    const Label next = assembler.new_label();
    assembler.branch(Opcode::Beq, kA0, kA1, next);
    fill(kWordsInReach - kWordsApart - 1);
    assembler.bind(std::exchange(open, next));
    fill(2 * kWordsApart - kWordsInReach);
  }
  fill(kWordsInReach);
  assembler.bind(open);
}

}  // namespace
}  // namespace nx::riscv

int main() {
  using namespace nx;
  using namespace nx::riscv;
  const Module module(Target{Arch::Riscv, System::Linux});
  Assembler assembler(module, true);
  assembler.begin({}, 0);
  add_cascade(assembler, 40);
  const Label again = assembler.new_label();
  assembler.bind(again);
  assembler.emit(Opcode::Addi, {kSp, kSp}, -2048);
  assembler.branch(Opcode::Bne, kSp, kScratch, again);
  FunctionCode code;
  assembler.finish(code);
  NX_EXPECT(code.assembly.find("beq") == std::string::npos);  // all forty have become their opposites
  NX_EXPECT(code.assembly.find("auipc") == std::string::npos);
}
