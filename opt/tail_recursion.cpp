// opt/tail_recursion.cpp: turns a function's last call to itself into a jump to its start. What the function would
// still have added to, or multiplied with, the call's result is gathered in one more parameter of the loop.
// Endless recursion, with no other way to return, is left to overflow the stack.
// Needs: nothing. Keeps valid: nothing. Cost: linear.
#include "ir/op_info.h"
#include "opt/analysis/aliases.h"
#include "opt/edit/edges.h"
#include "opt/passes.h"

namespace nx {
namespace {

struct TailSite {
  InstrId call;
  Op op = Op::None;  // that combines its result
};

bool accumulates(Op op) { return op == Op::Add || op == Op::Mul || op == Op::And || op == Op::Or || op == Op::Xor; }

// Gives each path to a block that only returns a `return` of its own, where the call comes just before.
bool copy_returns(PassContext& context, InstrId call) {
  Body& body = context.body;
  const BlockId block = body[call].block;
  if (!ends_in(body, block, Op::Br)) return false;
  const BlockId target = body.successors(block)[0];
  const InstrId last = body[target].first;
  if (body[last].op != Op::Return || body.predecessors(target).size() < 2) return false;
  ArenaVector<ValueId> results(context.scratch);
  for (const ValueId result : body.operands(last)) {
    results.push_back(body[result].block == target ? argument_from(body, block, result) : result);
  }
  Builder builder(context.module, body);
  builder.move_before(body.terminator(block));
  body.erase(body.terminator(block));
  builder.move_to_end(block);
  builder.return_values(results.items());
  return true;
}

std::optional<TailSite> tail_site(const Body& body, InstrId call) {
  const InstrId last = body.terminator(body[call].block);
  if (body[call].op == Op::TailCall) return TailSite{call};
  if (body[last].op != Op::Return) return std::nullopt;
  TailSite site{call};
  ValueId carried = body[call].result;
  for (InstrId id = body[call].next; id != last; id = body[id].next) {
    if (!is_pure(body[id].op)) return std::nullopt;
    const std::span<const ValueId> operands = body.operands(id);
    if (std::find(operands.begin(), operands.end(), carried) == operands.end()) continue;
    const bool is_same_op = site.op == Op::None || site.op == body[id].op;
    if (!accumulates(body[id].op) || !is_same_op || body[carried].use_count != 1 || body[call].result_count != 1)
      return std::nullopt;
    site.op = body[id].op;
    carried = body[id].result;
  }
  for (u32 i = 0; i < body[call].result_count; ++i) {
    const ValueId result = i == 0 ? carried : body.results(call)[i];
    if (body.operand(last, i) != result || body[result].use_count != 1) return std::nullopt;
  }
  return site;
}

bool calls_self(const Body& body, InstrId id) {
  const Instr& instr = body[id];
  if (instr.op == Op::Call) return FuncId(instr.aux) == body.function();
  if (instr.op != Op::TailCall) return false;
  const Value& callee = body[body.operand(id, 0)];
  return callee.kind == ValueKind::FuncAddr && callee.bits == body.function().index;
}

// The next call would share the frame that its arguments may point into.
bool has_frame(const PassContext& context) {
  const Body& body = context.body;
  for (const InstrId id : body.instrs_in(kEntryBlock)) {
    if (body[id].op == Op::Alloca) return true;
  }
  return has_stack_copy(context.module.signature_of(body.function()));
}

class RecursionLoop {
 public:
  // Moves the whole body into a loop that has no back edge yet.
  RecursionLoop(PassContext& context, Op op)
      : body_(context.body), builder_(context.module, body_), op_(op), arguments_(context.scratch) {
    const BlockId header = body_.split_block(body_[kEntryBlock].first);
    latch_ = body_.add_block();
    const std::span<const ValueId> params = context.scratch.copy(body_.params(kEntryBlock));
    for (const ValueId param : params) {
      const ValueId inner = body_.add_param(header, body_.type_of(param));
      body_.replace(param, inner);
    }
    body_.resolve_all();
    for (const InstrId id : body_.instr_ids()) body_[id].reach = {};
    for (const ValueId param : params) {
      body_[param].replacement = {};
      arguments_.push_back(param);
    }
    if (op != Op::None) {
      const TypeId type = context.module.signature_of(body_.function()).results[0];
      identity_ = builder_.constant(type, op == Op::Mul ? 1 : op == Op::And ? -1 : 0);
      total_ = body_.add_param(header, type);
      arguments_.push_back(identity_);
    }
    add_jump(body_, kEntryBlock, header, arguments_.items(), body_[header].first);
    for (ValueId& argument : arguments_) argument = body_.add_param(latch_, body_.type_of(argument));
    add_jump(body_, latch_, header, arguments_.items(), body_[header].first);
  }

  // With the identity in place of the call's result, what the block returned is its own share of the total.
  void close(InstrId call) {
    const BlockId block = body_[call].block;
    const InstrId last = body_.terminator(block);
    arguments_.clear();
    for (const ValueId argument : body_.operands(call).subspan(call == last ? 1 : 0)) arguments_.push_back(argument);
    if (total_) {
      if (call != last) body_.replace(body_[call].result, identity_);
      arguments_.push_back(call == last ? total_ : with_total(last));
    }
    replace_with_jump(body_, block, latch_, arguments_.items());
    if (call != last) body_.erase(call);
  }

  void add_total_to_results() {
    for (const BlockId block : body_.block_ids()) {
      if (!total_ || body_[block].is_erased || !ends_in(body_, block, Op::Return)) continue;
      body_.set_operand(body_.terminator(block), 0, with_total(body_.terminator(block)));
    }
  }

 private:
  ValueId with_total(InstrId last) {
    builder_.move_before(last);
    return builder_.binary(op_, total_, body_.operand(last, 0));
  }

  Body& body_;
  Builder builder_;
  Op op_;
  ArenaVector<ValueId> arguments_;
  BlockId latch_;
  ValueId identity_;
  ValueId total_;
};

}  // namespace

Changed loop_tail_recursion(PassContext& context) {
  Body& body = context.body;
  const std::span<const FuncId> named = context.module.functions_named_by(body.function());
  if (std::find(named.begin(), named.end(), body.function()) == named.end() || has_frame(context))
    return Changed::Nothing;

  Changed changed = Changed::Nothing;
  ArenaVector<InstrId> calls(context.scratch);
  Op op = Op::None;
  u32 other_returns = 0;
  bool has_other_tail_call = false;
  for (const InstrId id : body.instr_ids()) has_other_tail_call |= body[id].op == Op::TailCall && !calls_self(body, id);
  for (const InstrId id : body.instr_ids()) {
    if (!calls_self(body, id)) continue;
    if (copy_returns(context, id)) changed = Changed::Blocks;
    const std::optional<TailSite> site = tail_site(body, id);
    if (!site || (site->op != Op::None && (has_other_tail_call || (op != Op::None && op != site->op)))) continue;
    if (site->op != Op::None) op = site->op;
    calls.push_back(id);
    if (body[id].op == Op::Call) --other_returns;
  }
  for (const InstrId id : body.instr_ids()) other_returns += body[id].op == Op::Return ? 1 : 0;
  if (calls.empty() || other_returns == 0) return changed;

  RecursionLoop loop(context, op);
  for (const InstrId call : calls) loop.close(call);
  loop.add_total_to_results();
  return Changed::Blocks;
}

}  // namespace nx
