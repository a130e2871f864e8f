#include "backends/riscv/entry_point.h"

namespace nx::riscv {
namespace {

using enum Opcode;

// In `mstatus`. Until they are on, float and vector instructions are illegal.
constexpr i64 kFloatAndVectorUnits = 0x2200;

// BoardInfo in runtime/std/runtime/board.nx, at the end of memory. The stack starts below it.
constexpr u64 kBoardInfoBytes = 16;

// Leaves the end of the program's memory in a0. A raw image does not hold its zeros, and no loader makes them.
void clear_zero_data(Assembler& as) {
  const Label again = as.new_label();
  const Label test = as.new_label();
  as.load_address(kA0, {SymbolRef::Kind::ZeroData, 0});
  as.load_address(kA1, {SymbolRef::Kind::ZeroData, 1});
  as.jump(test);
  as.bind(again);
  as.emit(Sd, {kZero, kA0});
  as.emit(Addi, {kA0, kA0}, 8);
  as.bind(test);
  as.branch(Bltu, kA0, kA1, again);
}

// A board starts every hart here, in machine mode. Only the first goes on. The first jump passes over the handler of
// unexpected traps, and its link is that handler's address. The handler takes a fresh stack, as the old one may be
// full.
void start_board(const Module& module, u64 memory_end, Assembler& as) {
  const auto stack_top = static_cast<i64>(memory_end - kBoardInfoBytes);
  const Label park = as.new_label();
  const Label start = as.new_label();
  as.jump(start, kT0);
  as.load_integer(kSp, stack_top);
  if (const FuncId fault = module.routine(Routine::Fault)) as.call(fault);
  as.bind(park);
  as.emit(Wfi);
  as.jump(park);

  as.bind(start);
  as.emit(Csrrw, {kZero, kT0}, kMtvec);
  as.emit(Csrrs, {kT0, kZero}, kMhartid);
  as.branch(Bne, kT0, kZero, park);
  as.load_integer(kT0, kFloatAndVectorUnits);
  as.emit(Csrrs, {kZero, kT0}, kMstatus);
  as.emit(Csrrw, {kZero, kZero}, kFcsr);
  clear_zero_data(as);
  as.load_integer(kSp, stack_top);
  as.emit(Sd, {kA0, kSp});
}

}  // namespace

FunctionCode make_entry_point(const Module& module, u64 memory_end, Assembler& assembler) {
  assembler.begin({}, 0);
  if (is_board(module.target)) start_board(module, memory_end, assembler);
  assembler.emit(Addi, {kA0, kSp});
  assembler.load_integer(kA1, 0);
  assembler.call(module.routine(Routine::Start));
  assembler.emit(Unimp);
  FunctionCode code;
  assembler.finish(code);
  return code;
}

}  // namespace nx::riscv
