// backends/wasm/select_control.cpp: the structured form as blocks, loops and ifs; calls, checks and returns.
#include "backends/wasm/conventions.h"
#include "backends/wasm/selector.h"
#include "ir/trap.h"
#include "support/check.h"

namespace nx::wasm {
namespace {

using enum Opcode;

// Without the runtime, as in a test of text IR, there is only the engine's own trap.
void write_trap(Selector& selector, const Instr& instr, bool has_text) {
  const FuncId routine = selector.module.routine(has_text ? Routine::TrapWithText : Routine::Trap);
  if (routine) selector.code.add_i64(static_cast<i64>(trap_site(instr.location, TrapReason(instr.aux))));
  if (has_text) selector.push_operands(instr);
  if (routine) selector.code.add_call(Call, routine);
  selector.code.add(Unreachable);
}

bool is_memory_grow(const Module& module, FuncId callee) {
  return module.functions[callee].linkage == Linkage::Extern && module.name_of(callee) == kMemoryGrow;
}

void write_call_by_pointer(Selector& selector, const Instr& instr) {
  const std::span<const ValueId> operands = selector.body.operands(instr);
  const Value& callee = selector.body[operands[0]];
  const bool is_tail = instr.op == Op::TailCall;
  const bool is_direct = is_tail && callee.kind == ValueKind::FuncAddr;
  for (const ValueId argument : operands.subspan(1)) selector.push(argument);
  if (!is_direct) selector.push(operands[0]);
  if (is_tail) selector.leave_frame();
  if (is_direct) return selector.code.add_call(ReturnCall, FuncId(static_cast<u32>(callee.bits)));
  selector.code.add_indirect_call(is_tail ? ReturnCallIndirect : CallIndirect, SignatureId(instr.aux));
}

class StatementWriter {
 public:
  explicit StatementWriter(Selector& selector)
      : selector_(selector),
        code_(selector.code),
        structure_(selector.structure),
        labels_(selector.arena.array<Labels>(structure_.size())) {
    for (u32 at = 0; at < structure_.size(); ++at) {
      if (structure_[at].kind == StatementKind::Break && !falls_out(at)) labels_[structure_[at].link].is_left = true;
    }
  }

  void run() {
    for (u32 at = 0; at < structure_.size(); ++at) {
      const Statement& statement = structure_[at];
      switch (statement.kind) {
        case StatementKind::Code: selector_.write_trees(statement.block); break;
        case StatementKind::Pass: selector_.pass_arguments(statement.block); break;
        case StatementKind::Leave: select_control(selector_, terminator_of(statement)); break;
        case StatementKind::Block: labels_[at].after = code_.open(Block); break;
        case StatementKind::Loop: open_loop(labels_[at]); break;
        case StatementKind::If: open_if(statement); break;
        case StatementKind::Switch: open_switch(at); break;
        case StatementKind::Else: code_.add(Else); break;
        case StatementKind::Case: at += start_case(at); break;
        case StatementKind::End: close(statement.link); break;
        case StatementKind::Break:
        case StatementKind::Continue:
          if (!falls_out(at)) code_.jump(Br, goal_of(statement));
          break;
        case StatementKind::SetExit:
        case StatementKind::IfExit:
        case StatementKind::IfAnyExit: internal_error("WebAssembly needs no exit variable");
      }
    }
  }

 private:
  struct Labels {
    Label after;
    Label start;           // of a loop
    bool is_left = false;  // by a jump
    bool has_arm = false;  // of a switch: one has been written
  };

  const Instr& terminator_of(const Statement& statement) const {
    return selector_.body[selector_.body.terminator(statement.block)];
  }

  // Reaching the end of a `loop` leaves it.
  bool falls_out(u32 at) const {
    return structure_[at].kind == StatementKind::Break && structure_[structure_[at].link].link == at + 1;
  }

  Label goal_of(const Statement& jump) const {
    return jump.kind == StatementKind::Break ? labels_[jump.link].after : labels_[jump.link].start;
  }

  void open_loop(Labels& labels) {
    if (labels.is_left) labels.after = code_.open(Block);
    labels.start = code_.open(Loop);
  }

  void open_if(const Statement& statement) {
    selector_.push_operands(terminator_of(statement));
    if (statement.is_negated) code_.negate_condition();
    code_.open(If);
  }

  void close(u32 opening) {
    if (structure_[opening].kind == StatementKind::Loop && labels_[opening].is_left) code_.close();
    code_.close();
  }

  bool is_jump(u32 at) const {
    return structure_[at].kind == StatementKind::Break || structure_[at].kind == StatementKind::Continue;
  }

  // The dispatch itself jumps past an arm that is empty or only a jump.
  bool has_code(u32 case_at) const {
    const StatementKind first = structure_[case_at + 1].kind;
    return !is_jump(case_at + 1) && first != StatementKind::Case && first != StatementKind::End;
  }

  // Each arm follows a block of its own, the first arm's innermost.
  void open_switch(u32 opening) {
    ArenaVector<u32> cases(selector_.arena);
    for (u32 at = opening + 1; at < structure_[opening].link; ++at) {
      if (structure_[at].kind == StatementKind::Case) cases.push_back(at);
      if (opens_construct(structure_[at].kind)) at = structure_[at].link;
    }
    labels_[opening].after = code_.open(Block);
    const std::span<Label> goals = selector_.arena.array<Label>(cases.size(), labels_[opening].after);
    for (u32 number = cases.size(); number-- > 0;) {
      const u32 at = cases[number];
      if (has_code(at)) goals[number] = code_.open(Block);
      if (is_jump(at + 1)) goals[number] = goal_of(structure_[at + 1]);
    }
    write_dispatch(selector_, structure_[opening].block, goals);
  }

  // Gives the number of statements to skip.
  u32 start_case(u32 at) {
    if (!has_code(at)) return is_jump(at + 1) ? 1 : 0;
    Labels& labels = labels_[structure_[at].link];
    if (std::exchange(labels.has_arm, true) && code_.is_reachable()) code_.jump(Br, labels.after);
    code_.close();
    return 0;
  }

  Selector& selector_;
  Code& code_;
  Structure structure_;
  std::span<Labels> labels_;  // of each construct
};

}  // namespace

void write_statements(Selector& selector) { StatementWriter(selector).run(); }

void select_control(Selector& selector, const Instr& instr) {
  Code& code = selector.code;
  switch (instr.op) {
    case Op::Call:
      selector.push_operands(instr);
      if (is_memory_grow(selector.module, FuncId(instr.aux))) return code.add(MemoryGrow);
      return code.add_call(Call, FuncId(instr.aux));
    case Op::CallIndirect:
    case Op::TailCall: return write_call_by_pointer(selector, instr);
    case Op::Return:
      selector.push_operands(instr);
      selector.leave_frame();
      return code.add(Return);
    case Op::Check:
      selector.push_operands(instr);
      code.negate_condition();
      code.open(If);
      write_trap(selector, instr, false);
      return code.close();
    case Op::Trap: return write_trap(selector, instr, instr.operand_count > 0);
    case Op::Unreachable: return code.add(Unreachable);
    default: no_arm(instr.op);
  }
}

}  // namespace nx::wasm
