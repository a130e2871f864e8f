// backends/riscv/emitter.cpp: one walk over the allocated blocks. It puts registers into instructions, expands the
// pseudo opcodes, and leaves failed checks to stubs after the last block. Cost: linear.
#include "backends/riscv/emitter.h"

#include <bit>

#include "backends/common/block_cursor.h"
#include "backends/riscv/edits.h"
#include "backends/riscv/interrupt.h"
#include "support/check.h"

namespace nx::riscv {
namespace {

constexpr u32 kMostSequenceOperands = 32;

class Emitter {
 public:
  Emitter(const EmitterInput& input, MachineCode& machine, Assembler& assembler)
      : module_(input.module),
        options_(input.options),
        body_(input.body),
        machine_(machine),
        allocation_(input.allocation),
        as_(assembler),
        frame_(machine_, allocation_, assembler, options_.debug_info),
        cursor_(plan_emission(machine.function, input.allocation, options_.optimize && !frame_.is_empty(), input.arena),
                allocation_),
        stubs_(input.arena) {}

  void run() {
    const Function& function = module_.functions[body_.function()];
    as_.begin(body_.function(), cursor_.label_count());
    if (marks_lines()) as_.mark_line(function.location, {});
    if (function.is_interrupt) {
      emit_interrupt_entry(as_, machine_.function, allocation_, !module_.signatures[function.signature].params.empty());
    }
    for (; !cursor_.is_done(); cursor_.advance()) emit_block();
    if (!stubs_.empty()) emit_stubs();
  }

 private:
  // Where a failed check goes.
  struct Stub {
    const MachineInstr* check;
    Label label;
    bool has_frame;
  };

  bool marks_lines() const { return options_.debug_info || options_.assembly; }

  void mark_line(const MachineInstr& instr) {
    if (!marks_lines() || instr.origin == InstrId::kNone || &instr == &Allocation::kAddedJump) return;
    const Instr& source = body_[InstrId(instr.origin)];
    if (source.location.file && std::exchange(origin_, instr.origin) != instr.origin) {
      as_.mark_line(source.location, source.inline_site);
    }
  }

  void emit_block() {
    if (cursor_.plan().builds_frame) {
      as_.bind(cursor_.before_prologue());
      frame_.emit_prologue();
    }
    as_.bind(cursor_.after_prologue());
    frame_.assume_built(cursor_.plan().has_frame);
    for (const Step step : allocation_.steps_of(cursor_.block())) {
      if (step.is_edit()) {
        emit_edit(as_, frame_, allocation_.edits[step.index()]);
      } else {
        emit_instr(Allocation::instr(machine_.function, step));
      }
    }
  }

  void emit_jump(MachineBlockId target) {
    if (!cursor_.falls_into(target)) as_.jump(cursor_.label_of(target));
  }

  static u8 source_of(const MachineInstr& instr, u32 position) {
    return static_cast<u8>(zero_extend(instr.extra >> kSourceBits * position, kSourceBits));
  }

  u8 register_of(const MachineInstr& instr, u32 position) const {
    const u8 source = source_of(instr, position);
    return source >= kFromZero ? u8{kZero} : number_of(allocation_.operands_of(instr)[source].reg);
  }

  void branch_on(const MachineInstr& instr, bool holds, Label target) {
    const auto branch = static_cast<Opcode>(instr.condition);
    u8 a = register_of(instr, 0);
    u8 b = register_of(instr, 1);
    if (a == kZero && branch <= Opcode::Bne) std::swap(a, b);
    as_.branch(holds ? branch : opposite_branch(branch), a, b, target);
  }

  void emit_branch(const MachineInstr& instr) {
    const BranchOrder order = cursor_.order_branch();
    branch_on(instr, !order.is_reversed, order.taken);
    emit_jump(order.otherwise);
  }

  void emit_select(const MachineInstr& instr) {
    const std::span<const ValueLoc> places = allocation_.operands_of(instr);
    const Label skip = as_.new_label();
    branch_on(instr, false, skip);
    emit_edit(as_, frame_, {places[0], places[2]});
    as_.bind(skip);
  }

  void emit_table_jump(const MachineInstr& instr) {
    as_.emit(Opcode::Jalr, {kZero, register_of(instr, 0)});
    for (const TableEntry& entry : cursor_.jump_table(static_cast<u32>(instr.immediate))) as_.table_entry(entry);
  }

  void emit_call(const MachineInstr& instr, u8 link) {
    if (instr.immediate == kIndirect) return as_.emit(Opcode::Jalr, {link, register_of(instr, 0)});
    as_.call(FuncId(static_cast<u32>(instr.immediate)), link);
  }

  void emit_sequence(const MachineInstr& instr) {
    std::array<u8, kMostSequenceOperands> regs{};
    NX_CHECK(instr.operand_count <= regs.size());
    for (u32 i = 0; i < instr.operand_count; ++i) regs[i] = number_of(allocation_.operands_of(instr)[i].reg);
    machine_.expanders[static_cast<u32>(instr.displacement)](as_, std::span(regs).first(instr.operand_count),
                                                             instr.immediate);
  }

  void emit_pseudo(const MachineInstr& instr) {
    switch (static_cast<Pseudo>(instr.opcode)) {
      case Pseudo::Branch: return emit_branch(instr);
      case Pseudo::Check:
        stubs_.push_back({&instr, as_.new_label(), frame_.is_built()});
        return branch_on(instr, false, stubs_.back().label);
      case Pseudo::Select: return emit_select(instr);
      case Pseudo::JumpTable: return emit_table_jump(instr);
      case Pseudo::Call: return emit_call(instr, kRa);
      case Pseudo::NoReturnCall:
        frame_.begin_last_call();
        emit_call(instr, kRa);
        return frame_.end_last_call();
      case Pseudo::TailCall: frame_.emit_epilogue(); return emit_call(instr, kZero);
      case Pseudo::Return: frame_.emit_epilogue(); return as_.emit(Opcode::Jalr, {kZero, kRa});
      case Pseudo::Sequence: return emit_sequence(instr);
      case Pseudo::Parameters:
      case Pseudo::End: break;
    }
  }

  void emit_vector(const MachineInstr& instr, Opcode opcode, Registers regs) {
    VectorNeed need{static_cast<Fit>(instr.condition), {instr.size, instr.scale}};
    if (need.fit == Fit::Partial) need.length = number_of(allocation_.operands_of(instr).back().reg);
    as_.vector(opcode, need, regs, instr.immediate, (instr.mode & kIsMasked) != 0);
  }

  void emit_instr(const MachineInstr& instr) {
    mark_line(instr);
    if (instr.opcode == kJumpOpcode) return emit_jump(cursor_.successors()[0]);
    if (instr.opcode < machine_opcode(Pseudo::End)) return emit_pseudo(instr);
    const auto opcode = static_cast<Opcode>(instr.opcode - machine_opcode(Pseudo::End));
    Registers regs{};
    for (u32 i = 0; i < info_of(opcode).register_count; ++i) regs[i] = register_of(instr, i);
    const auto which = static_cast<u32>(instr.displacement);
    if (source_of(instr, 1) == kFromGlobal) {
      as_.with_symbol(opcode, regs[0], {SymbolRef::Kind::Global, which}, instr.immediate);
    } else if (source_of(instr, 1) == kFromFrameObject && opcode == Opcode::Addi) {
      as_.add_integer(regs[0], kSp, frame_.object(which) + instr.immediate);
    } else if (source_of(instr, 1) == kFromFrameObject) {
      as_.access(opcode, regs[0], kSp, frame_.object(which) + instr.immediate);
    } else if (instr.condition != 0) {
      emit_vector(instr, opcode, regs);
    } else {
      as_.emit(opcode, regs, instr.immediate);
    }
  }

  // A site takes eight bytes, so each stub only says which of a table it is. Its link tells a debugger where it was.
  void emit_stubs() {
    const FuncId trap = module_.routine(Routine::Trap);
    const Label report = as_.new_label();
    const u32 table = machine_.constants.add_zeros(0, 8);
    for (const Stub& stub : stubs_) {
      as_.bind(stub.label);
      frame_.assume_built(stub.has_frame);
      mark_line(*stub.check);
      as_.load_integer(
          kA0, (machine_.constants.add(std::bit_cast<std::array<u8, 8>>(stub.check->immediate), 8) - table) / 8);
      frame_.begin_last_call();
      as_.jump(report, options_.debug_info ? kRa : kZero);
      frame_.end_last_call();
    }
    as_.bind(report);
    if (!trap) return as_.emit(Opcode::Unimp);
    as_.load_address(kA1, as_.constants(), table);
    as_.emit(Opcode::Slli, {kA0, kA0}, 3);
    as_.emit(Opcode::Add, {kA0, kA0, kA1});
    as_.emit(Opcode::Ld, {kA0, kA0});
    as_.call(trap, kZero);
  }

  const Module& module_;
  const BackendOptions& options_;
  const Body& body_;
  MachineCode& machine_;
  const Allocation& allocation_;
  Assembler& as_;
  Frame frame_;
  BlockCursor cursor_;
  ArenaVector<Stub> stubs_;
  u32 origin_ = InstrId::kNone;
};

}  // namespace

FunctionCode emit_function(const EmitterInput& input, MachineCode& machine, Assembler& assembler) {
  Emitter(input, machine, assembler).run();
  FunctionCode code = begin_function_code(machine, input.body, Arch::Riscv);
  assembler.finish(code);
  return code;
}

}  // namespace nx::riscv
