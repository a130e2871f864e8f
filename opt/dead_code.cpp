// opt/dead_code.cpp: erases the instructions and block parameters that no effect depends on, cycles included.
// Needs: nothing. Keeps valid: the analyses. Cost: linear.
#include "ir/op_info.h"
#include "opt/edit/edges.h"
#include "opt/passes.h"

namespace nx {
namespace {

class LiveValues {
 public:
  LiveValues(const Body& body, Arena& arena)
      : body_(body), is_live_(arena, body.value_ids().size()), pending_(arena, body.value_ids().size()) {}

  bool has(ValueId value) const { return is_live_[value]; }

  void add_operands(const Instr& instr) {
    for (const ValueId operand : body_.operands(instr)) add(operand);
  }

  void add_what_they_need() {
    while (!pending_.empty()) {
      const ValueId id = pending_.pop_back();
      if (const Instr* definition = body_.definition(id)) {
        add_operands(*definition);
      } else if (body_[id].kind == ValueKind::Param) {
        for (const BlockId predecessor : body_.predecessors(body_[id].block))
          add(argument_from(body_, predecessor, id));
      }
    }
  }

 private:
  void add(ValueId value) {
    if (!std::exchange(is_live_[value], true)) pending_.push_back(value);
  }

  const Body& body_;
  SideTable<ValueId, bool> is_live_;
  ArenaVector<ValueId> pending_;
};

// A trap is observable, and so is a call that may never come back.
bool has_no_effect(const Callees& callees, const Instr& instr) {
  if (instr.op != Op::Call) return is_removable(instr.op);
  const Summary& summary = callees[FuncId(instr.aux)].summary;
  return !summary.writes && !summary.must_run;
}

bool erase_dead_params(Body& body, BlockId block, const LiveValues& live, Arena& scratch) {
  const std::span<const ValueId> params = body.params(block);
  if (std::all_of(params.begin(), params.end(), [&](ValueId param) { return live.has(param); })) return false;
  const std::span<bool> is_dead = scratch.array<bool>(params.size());
  for (u32 i = 0; i < params.size(); ++i) is_dead[i] = !live.has(params[i]);
  body.remove_params(block, is_dead);
  return true;
}

}  // namespace

Changed erase_dead_code(PassContext& context) {
  Body& body = context.body;
  LiveValues live(body, context.scratch);
  ArenaVector<InstrId> candidates(context.scratch, body.instr_ids().size());
  for (const InstrId id : body.instr_ids()) {
    const Instr& instr = body[id];
    if (!instr.block || instr.op == Op::Br) continue;
    if (has_no_effect(context.callees, instr)) {
      candidates.push_back(id);
    } else {
      live.add_operands(instr);
    }
  }
  live.add_what_they_need();

  bool changed = false;
  for (const InstrId id : candidates) {
    bool is_live = false;
    for (const ValueId result : body.results(id)) is_live |= live.has(result);
    if (!is_live) body.erase(id);
    changed |= !is_live;
  }
  for (const BlockId block : body.block_ids()) {
    if (block != kEntryBlock && !body[block].is_erased)
      changed |= erase_dead_params(body, block, live, context.scratch);
  }
  return changed ? Changed::Instrs : Changed::Nothing;
}

}  // namespace nx
