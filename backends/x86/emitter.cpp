// backends/x86/emitter.cpp: one walk over the allocated blocks. It puts locations into operands, expands the pseudo
// opcodes, makes constants, and leaves failed checks and fix-ups to stubs after the last block. Cost: linear.
#include "backends/x86/emitter.h"

#include "backends/common/block_cursor.h"
#include "backends/x86/dirty_uppers.h"
#include "backends/x86/frame.h"
#include "support/check.h"

namespace nx::x86 {
namespace {

constexpr u32 kMostArgs = 4;
constexpr u32 kFlagsLookahead = 12;
constexpr u32 kFetchBytes = 64;
constexpr u32 kTypicalInstrBytes = 4;

Opcode opcode_of(const MachineInstr& instr) { return static_cast<Opcode>(instr.opcode); }
Condition condition_of(const MachineInstr& instr) { return static_cast<Condition>(instr.condition); }
u8 number_of(const ValueLoc& location) { return static_cast<u8>(reg_number(location.reg)); }

Arg displaced(Arg memory, i64 bytes) {
  memory.value += bytes;
  return memory;
}

// The flags are as `cmp left, right` would set them.
struct KnownFlags {
  Arg left;
  Arg right;
  bool are_complete = false;  // or else only the zero and sign flags are

  static KnownFlags of_result(const Arg& result) { return {result, Arg::immediate(0)}; }

  bool compare(const Arg& a, const Arg& b) const {
    const bool has_right = b.is_immediate() ? right.is_immediate() && right.value == b.value : right.same_register(b);
    return left.same_register(a) && left.size == a.size && has_right;
  }
  void note_write(const Arg& target) {
    if (target.same_register(left) || target.same_register(right)) *this = {};
  }
};

class Emitter {
 public:
  Emitter(const EmitterInput& input, MachineCode& machine, Assembler& assembler)
      : module_(input.module),
        options_(input.options),
        body_(input.body),
        machine_(machine),
        allocation_(input.allocation),
        assembler_(assembler),
        arena_(input.arena),
        frame_(machine, allocation_, assembler, options_.debug_info),
        cursor_(plan_emission(machine.function, input.allocation,
                              options_.optimize && frame_.can_wait() && !frame_.is_empty(), input.arena),
                allocation_),
        stubs_(input.arena) {}

  void run() {
    assembler_.add_labels(cursor_.label_count());
    if (machine_.has_wide_vectors) starts_dirty_ = find_dirty_uppers(machine_.function, allocation_, arena_);
    if (marks_lines()) assembler_.mark_line(module_.functions[body_.function()].location, {});
    for (; !cursor_.is_done(); cursor_.advance()) emit_block();
    for (const Stub& stub : stubs_) emit_stub(stub);
  }

 private:
  // The out-of-line part of a check or a fix-up.
  struct Stub {
    const MachineInstr* instr;
    Label start;
    Label resume;
    bool has_frame;
  };

  // ---- Blocks

  // A short loop moves to the next fetch window only if it would straddle two.
  void align_loop(u32 bytes) {
    if (bytes <= kFetchBytes) return assembler_.align(kFetchBytes, std::min(bytes, 3 * kFetchBytes / 4));
    assembler_.align(kFetchBytes / 4, kFetchBytes / 6);
  }

  void emit_block() {
    const BlockPlan& state = cursor_.plan();
    if (state.builds_frame) {
      assembler_.bind(cursor_.before_prologue());
      frame_.emit_prologue();
    }
    if (state.loop_steps != 0 && options_.optimize) align_loop(state.loop_steps * kTypicalInstrBytes);
    assembler_.bind(cursor_.after_prologue());
    frame_.assume_built(state.has_frame);
    has_dirty_uppers_ = machine_.has_wide_vectors && starts_dirty_[cursor_.block()];
    flags_ = {};
    for (rest_ = allocation_.steps_of(cursor_.block()); !rest_.empty();) {
      const Step step = rest_.front();
      rest_ = rest_.subspan(1);
      if (step.is_edit()) {
        emit_edit(allocation_.edits[step.index()]);
      } else {
        emit_instr(Allocation::instr(machine_.function, step));
      }
    }
  }

  void emit_jump(MachineBlockId target) {
    if (!cursor_.falls_into(target)) assembler_.jump(cursor_.label_of(target));
  }

  void emit_branch(Condition condition) {
    const BranchOrder order = cursor_.order_branch();
    assembler_.jump(order.taken, order.is_reversed ? opposite(condition) : condition);
    emit_jump(order.otherwise);
  }

  void emit_table_jump(const MachineInstr& instr, const Arg& target) {
    assembler_.emit(Opcode::JumpTo, {target});
    for (const TableEntry& entry : cursor_.jump_table(static_cast<u32>(instr.immediate))) assembler_.table_entry(entry);
  }

  // ---- Operands

  Arg arg_at(const ValueLoc& location, u32 size) const {
    if (location.is_register()) {
      const bool is_general = class_of(location.reg) == RegClass::Int;
      return is_general ? Arg::gpr(number_of(location), size) : Arg::vector(number_of(location), size);
    }
    if (location.is_slot()) return frame_.slot(location.index, size);
    if (static_cast<Recipe>(location.index) == Recipe::Pooled) {
      return Arg::anchored(Anchor::Constants, 0, location.value, size);
    }
    NX_CHECK(static_cast<Recipe>(location.index) == Recipe::StackArgument);
    return displaced(frame_.stack_arguments(), location.value).sized(size);
  }

  void place(Arg& arg, std::span<const ValueLoc> locations) const {
    if (arg.is_register()) {
      const ValueLoc& location = locations[arg.reg];
      arg.kind = class_of(location.reg) == RegClass::Int ? Arg::Kind::Gpr : Arg::Kind::Vector;
      arg.reg = number_of(location);
      if (!location.is_register()) arg = arg_at(location, arg.size);
      return;
    }
    if (arg.reg != kNoRegister) arg.reg = number_of(locations[arg.reg]);
    if (arg.index != kNoRegister) arg.index = number_of(locations[arg.index]);
    if (arg.anchor < Anchor::FrameObject) return;
    const Arg start = arg.anchor == Anchor::FrameObject      ? frame_.object(arg.symbol)
                      : arg.anchor == Anchor::StackArguments ? frame_.stack_arguments()
                                                             : Arg::memory(Rsp);
    arg.anchor = Anchor::None;
    arg.reg = start.reg;
    arg.value += start.value;
  }

  // ---- Edits

  // The flags never pass from one block to another.
  bool are_flags_live() const {
    for (const Step step : rest_.first(std::min<size_t>(rest_.size(), kFlagsLookahead))) {
      if (step.is_edit()) continue;
      const FlagsEffect effect = opcode_info(opcode_of(Allocation::instr(machine_.function, step))).flags;
      if (effect != FlagsEffect::Keeps) return effect == FlagsEffect::Reads;
    }
    return true;
  }

  void make_integer(const Arg& to, i64 value) {
    if (value != 0 || are_flags_live()) return assembler_.move_immediate(to.reg, value);
    assembler_.zero(to);
    flags_ = {};
  }

  void make_address(const Arg& to, SymbolRef symbol, Anchor direct, Anchor slot) {
    const bool has_slot = is_bound_at_load(module_, symbol);
    assembler_.emit(has_slot ? Opcode::Mov : Opcode::Lea, {to, Arg::anchored(has_slot ? slot : direct, symbol.index)});
  }

  void make_constant(const Arg& to, const ValueLoc& from) {
    const auto symbol = static_cast<u32>(from.value);
    switch (static_cast<Recipe>(from.index)) {
      case Recipe::Integer: return make_integer(to, from.value);
      case Recipe::Zero: return assembler_.zero(to);
      case Recipe::Ones: return assembler_.emit(Opcode::Pcmpeqd, {to, to, to});
      case Recipe::Pooled:
      case Recipe::StackArgument: return assembler_.move(to, arg_at(from, to.size));
      case Recipe::PoolAddress:
        return assembler_.emit(Opcode::Lea, {to, Arg::anchored(Anchor::Constants, 0, from.value)});
      case Recipe::StackArgumentAddress:
        return assembler_.emit(Opcode::Lea, {to, displaced(frame_.stack_arguments(), from.value)});
      case Recipe::Function:
        return make_address(to, {SymbolRef::Kind::Function, symbol}, Anchor::Function, Anchor::FunctionSlot);
      case Recipe::Global:
        return make_address(to, {SymbolRef::Kind::Global, symbol}, Anchor::Global, Anchor::GlobalSlot);
    }
  }

  void emit_edit(const Edit& edit) {
    const Arg to = arg_at(edit.to, edit.to.type.size);
    has_dirty_uppers_ |= is_ymm(edit.to);
    flags_.note_write(to);
    switch (edit.from.kind) {
      case VL_REGISTER:
      case VL_SPILLED: return assembler_.move(to, arg_at(edit.from, to.size));
      case VL_REMAT: return make_constant(to, edit.from);
      case VL_ALLOCA:
        return assembler_.emit(Opcode::Lea, {to, displaced(frame_.object(edit.from.index), edit.from.value)});
    }
  }

  // ---- Instructions

  bool marks_lines() const { return options_.debug_info || options_.assembly; }

  void mark_line(const MachineInstr& instr) {
    if (!marks_lines() || !InstrId(instr.origin) || opcode_of(instr) == Opcode::Jump) return;
    const Instr& origin = body_[InstrId(instr.origin)];
    if (origin.location.line == 0 || (origin.location == location_ && origin.inline_site == inline_site_)) return;
    location_ = origin.location;
    inline_site_ = origin.inline_site;
    assembler_.mark_line(location_, inline_site_);
  }

  void emit_instr(const MachineInstr& instr) {
    mark_line(instr);
    const std::span<const ValueLoc> locations = allocation_.operands_of(instr);
    const std::span<Arg> args = std::span(args_).first(instr.extra);
    for (u32 position = 0; position < args.size(); ++position) {
      args[position] = machine_.args[instr.displacement + position];
      place(args[position], locations);
    }
    if (instr.opcode >= kFirstRow) {
      emit_row(instr, args);
    } else {
      flags_ = {};
      emit_pseudo(instr, args);
    }
    if (machine_.has_wide_vectors) has_dirty_uppers_ |= std::any_of(locations.begin(), locations.end(), is_ymm);
  }

  void emit_row(const MachineInstr& instr, std::span<const Arg> args) {
    const Opcode opcode = opcode_of(instr);
    if (opcode == Opcode::Cmp) return emit_compare(args[0], args[1], (instr.mode & kOnlyZeroOrSign) != 0);
    assembler_.emit(opcode, args, condition_of(instr));
    if (opcode == Opcode::Cmov || opcode == Opcode::Set) return flags_.note_write(args[0]);
    flags_ = opcode_info(opcode).flags == FlagsEffect::Result ? KnownFlags::of_result(args[0]) : KnownFlags{};
  }

  void emit_compare(const Arg& a, const Arg& b, bool only_zero_or_sign) {
    if (flags_.compare(a, b) && (flags_.are_complete || only_zero_or_sign)) return;
    const bool is_test = a.is_register() && b.is_immediate() && b.value == 0;
    assembler_.emit(is_test ? Opcode::Test : Opcode::Cmp, {a, is_test ? a : b});
    flags_ = {a, b, true};
  }

  void emit_pseudo(const MachineInstr& instr, std::span<const Arg> args) {
    switch (opcode_of(instr)) {
      case Opcode::Arguments: return;
      case Opcode::Jump: return emit_jump(cursor_.successors()[0]);
      case Opcode::Branch: return emit_branch(condition_of(instr));
      case Opcode::TableJump: return emit_table_jump(instr, args[0]);
      case Opcode::Sum: return emit_sum(args[0], args[1], args[2]);
      case Opcode::MoveIf: return emit_move_if(condition_of(instr), args[0], args[1]);
      case Opcode::Check:
      case Opcode::Fixup: return emit_jump_to_stub(instr);
      case Opcode::Trap: return emit_trap(FuncId(static_cast<u32>(instr.immediate)));
      case Opcode::Call:
      case Opcode::TailCall:
      case Opcode::Return: return emit_transfer(instr);
      case Opcode::Sequence: return expand(instr);
      default: internal_error("`{}` reached the emitter", opcode_info(opcode_of(instr)).mnemonic);
    }
  }

  void emit_sum(const Arg& sum, Arg a, Arg b) {
    if (sum.same_register(b)) std::swap(a, b);
    if (!sum.same_register(a)) {
      if (b.is_immediate()) return assembler_.emit(Opcode::Lea, {sum, Arg::memory(a.reg, b.value)});
      if (b.is_register()) return assembler_.emit(Opcode::Lea, {sum, Arg::memory(a.reg).indexed(b.reg)});
      assembler_.move(sum, a);
    }
    assembler_.emit(Opcode::Add, {sum, b});
    flags_ = KnownFlags::of_result(sum);
  }

  void emit_move_if(Condition condition, const Arg& to, const Arg& from) {
    const Label done = assembler_.new_label();
    assembler_.jump(done, opposite(condition));
    assembler_.move(to, from);
    assembler_.bind(done);
  }

  // The return address is inside the function, where a debugger looks for it.
  void emit_trap(FuncId routine) {
    if (routine) assembler_.call(routine);
    if (!routine || options_.debug_info) assembler_.emit(Opcode::Ud2);
  }

  // SSE code is slow while the upper halves of the ymm registers are in use.
  void emit_transfer(const MachineInstr& instr) {
    if (std::exchange(has_dirty_uppers_, false) && (instr.mode & kPassesWideVectors) == 0) {
      assembler_.emit(Opcode::Vzeroupper);
    }
    const bool returns_here = opcode_of(instr) == Opcode::Call;
    if (!returns_here) frame_.emit_epilogue();
    if (opcode_of(instr) == Opcode::Return) return assembler_.emit(Opcode::Ret);
    if (instr.immediate == kIndirect) {
      return assembler_.emit(returns_here ? Opcode::CallTo : Opcode::JumpTo,
                             {arg_at(allocation_.operands_of(instr)[0], 8)});
    }
    const FuncId callee(static_cast<u32>(instr.immediate));
    returns_here ? assembler_.call(callee) : assembler_.tail_call(callee);
  }

  void expand(const MachineInstr& instr) {
    const std::span<const ValueLoc> locations = allocation_.operands_of(instr);
    const std::span<Arg> args = arena_.array<Arg>(locations.size());
    for (size_t position = 0; position < args.size(); ++position) {
      args[position] = arg_at(locations[position], locations[position].type.size);
    }
    machine_.expansions[instr.displacement](assembler_, args, instr.immediate);
  }

  // ---- Stubs

  void emit_jump_to_stub(const MachineInstr& instr) {
    const bool resumes = opcode_of(instr) == Opcode::Fixup;
    const Stub stub{&instr, assembler_.new_label(), resumes ? assembler_.new_label() : Label(), frame_.is_built()};
    assembler_.jump(stub.start, condition_of(instr));
    if (resumes) assembler_.bind(stub.resume);
    stubs_.push_back(stub);
  }

  void emit_stub(const Stub& stub) {
    assembler_.bind(stub.start);
    frame_.assume_built(stub.has_frame);
    mark_line(*stub.instr);
    if (stub.resume) {
      expand(*stub.instr);
      assembler_.jump(stub.resume);
    } else {
      assembler_.move_immediate(Rdi, stub.instr->immediate);
      emit_trap(module_.routine(Routine::Trap));
    }
  }

  const Module& module_;
  const BackendOptions& options_;
  const Body& body_;
  const MachineCode& machine_;
  const Allocation& allocation_;
  Assembler& assembler_;
  Arena& arena_;
  Frame frame_;
  BlockCursor cursor_;
  SideTable<MachineBlockId, bool> starts_dirty_;
  ArenaVector<Stub> stubs_;
  Location location_;
  InlineSiteId inline_site_;
  // These describe the point that the walk has reached.
  std::span<const Step> rest_;
  std::array<Arg, kMostArgs> args_;
  KnownFlags flags_;
  bool has_dirty_uppers_ = false;
};

}  // namespace

FunctionCode emit_function(const EmitterInput& input, MachineCode& machine, Assembler& assembler) {
  assembler.begin(input.body.function());
  Emitter(input, machine, assembler).run();
  FunctionCode code = begin_function_code(machine, input.body, Arch::X86);
  assembler.finish(code);
  return code;
}

}  // namespace nx::x86
