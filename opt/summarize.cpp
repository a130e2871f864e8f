// opt/summarize.cpp: records for a function's callers what it may do to memory, and its body if they may inline it.
// Needs: nothing. Changes nothing. Cost: linear.
#include "ir/op_info.h"
#include "opt/analysis/aliases.h"
#include "opt/kept_bodies.h"
#include "opt/passes.h"

namespace nx {
namespace {

constexpr Summary kDoesNothing{.reads = false,
                               .writes = false,
                               .writes_anywhere = false,
                               .must_run = false,
                               .written_params = 0,
                               .captured_params = 0};

class Summarizer {
 public:
  explicit Summarizer(PassContext& context) : context_(context), body_(context.body), aliases_(context) {}

  Summary run() {
    summary_.must_run = context_.order().has_cycle();
    for (const InstrId id : body_.instr_ids()) {
      const Instr& instr = body_[id];
      if (!instr.block || is_pure(instr.op)) continue;
      if (is_call(instr.op)) {
        add_call(instr);
      } else {
        add_operation(instr);
      }
    }
    for (const ValueId param : body_.params(kEntryBlock)) {
      if (aliases_.escapes(param) || aliases_.is_returned(param)) summary_.captured_params |= bit_of(param);
    }
    // What escapes may be written under any name.
    if (summary_.writes_anywhere) summary_.written_params |= summary_.captured_params;
    summary_.returns_fresh = returns_only_fresh_memory();
    return summary_;
  }

 private:
  u64 bit_of(ValueId param) const { return body_[param].position < 64 ? u64{1} << body_[param].position : 0; }

  void add_read(ValueId pointer) { summary_.reads |= aliases_.origin_of(aliases_.root_of(pointer)) < Origin::Slot; }

  void add_write(ValueId pointer) {
    const ValueId root = aliases_.root_of(pointer);
    if (aliases_.origin_of(root) >= Origin::Slot) return;
    summary_.writes = true;
    if (root && body_[root].block == kEntryBlock) {
      summary_.written_params |= bit_of(root);
    } else {
      summary_.writes_anywhere = true;
    }
  }

  void add_call(const Instr& call) {
    const Summary& callee = summary_of_call(context_.callees, call);
    summary_.reads |= callee.reads;
    summary_.writes |= callee.writes_anywhere;
    summary_.writes_anywhere |= callee.writes_anywhere;
    summary_.must_run |= callee.must_run || (call.op == Op::Call && FuncId(call.aux) == body_.function());
    const std::span<const ValueId> operands = body_.operands(call);
    for (u32 i = 0; i < operands.size(); ++i) {
      if (body_.type_of(operands[i]) != kPtr) continue;
      add_read(operands[i]);
      if (aliases_.call_writes_through(call, i)) add_write(operands[i]);
    }
  }

  void add_operation(const Instr& instr) {
    summary_.must_run |= has_effect(instr.op, effects::kTraps);
    if (has_effect(instr.op, effects::kOrdered | effects::kConvergent)) {
      summary_.reads = summary_.writes = summary_.writes_anywhere = summary_.must_run = true;
    }
    const OpInfo& info = op_info(instr.op);
    for (u32 i = 0; i < std::min<size_t>(instr.operand_count, info.operands.size()); ++i) {
      if (info.operands[i].is_read) add_read(body_.operands(instr)[i]);
      if (info.operands[i].is_written) add_write(body_.operands(instr)[i]);
    }
  }

  bool returns_only_fresh_memory() const {
    const std::vector<TypeId>& results = context_.module.signature_of(body_.function()).results;
    if (std::count(results.begin(), results.end(), kPtr) != 1) return false;
    for (const BlockId block : context_.order().blocks()) {
      const Instr& last = body_[body_.terminator(block)];
      if (last.op == Op::TailCall) return false;
      if (last.op != Op::Return) continue;
      for (const ValueId result : body_.operands(last)) {
        if (body_.type_of(result) != kPtr || body_.integer_constant(result) == 0) continue;
        const ValueId root = aliases_.root_of(result);
        if (aliases_.origin_of(root) != Origin::Fresh || aliases_.escapes(root)) return false;
      }
    }
    return true;
  }

  PassContext& context_;
  const Body& body_;
  Aliases aliases_;
  Summary summary_ = kDoesNothing;
};

// A function that calls itself is taken to do nothing at first, and then to do what that showed, until it agrees.
void find_summary(PassContext& context, Summary& summary, bool calls_itself) {
  constexpr u32 kMostRounds = 4;
  summary = kDoesNothing;
  for (u32 round = 0; round < kMostRounds; ++round) {
    const Summary assumed = std::exchange(summary, Summarizer(context).run());
    if (!calls_itself || summary == assumed) return;
  }
  summary = {};
}

// The allocator's own state is no business of its callers, and what it hands out is a new object.
void describe_allocator(const Module& module, FuncId function, Summary& summary) {
  const bool allocates = function == module.routine(Routine::Allocate);
  if (!allocates && function != module.routine(Routine::Free)) return;
  summary = {.writes_anywhere = false, .returns_fresh = allocates, .written_params = 1, .captured_params = 0};
}

bool calls_itself(const Body& body) {
  for (const InstrId id : body.instr_ids()) {
    if (body[id].op == Op::Call && FuncId(body[id].aux) == body.function()) return true;
  }
  return false;
}

}  // namespace

Changed summarize(PassContext& context) {
  const FuncId function = context.body.function();
  Callee& callee = context.callees[function];
  callee = {.calls_itself = calls_itself(context.body)};
  // On a GPU a call is only waiting to be inlined, and may hide a barrier. The worst case keeps it in its place.
  if (context.module.target.arch != Arch::Gpu) find_summary(context, callee.summary, callee.calls_itself);
  describe_allocator(context.module, function, callee.summary);
  keep_for_inlining(context, callee);
  return Changed::Nothing;
}

}  // namespace nx
