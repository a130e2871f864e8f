// opt/loops/version.cpp: tests before a counted loop whether its checks hold in every iteration. If they do, the loop
// runs without them; if not, a cold copy with all its checks runs instead, so traps come exactly where they did.
// Needs: rotated loops. Keeps valid: nothing. Cost: linear in the loops that it copies, which are small and innermost.
#include "ir/comparisons.h"
#include "opt/analysis/induction.h"
#include "opt/analysis/size.h"
#include "opt/edit/duplicator.h"
#include "opt/edit/edges.h"
#include "opt/passes.h"

namespace nx {
namespace {

constexpr u32 kLargestVersionedLoop = 64;
// Below this many instructions for each check, the checks are worth a second loop.
constexpr u32 kSizePerCheck = 16;

struct Versioning {
  LoopId loop;
  ValueId condition;
  Range checks;
};

// The comparison of an evolving i64 with a fixed limit, if that is what the check asks.
const Instr* moving_bound(const Body& body, const Induction& induction, InstrId check) {
  const Instr* test = body.definition(body.operand(check, 0));
  if (test == nullptr || (test->op != Op::LtU && test->op != Op::LeU)) return nullptr;
  const ValueId index = test->inline_operands[0];
  return body.type_of(index) == kI64 && induction.is_invariant(test->inline_operands[1]) && induction.evolves(index)
             ? test
             : nullptr;
}

// The index starts within the limit, and has room for all its steps.
ValueId holds_throughout(Induction& induction, const Instr test, ValueId turns) {
  const Evolution index = induction.evolution(test.inline_operands[0]);
  Builder& code = induction.before_loop();
  const auto word = [&](i64 value) { return code.constant(kI64, value); };
  const ValueId limit = test.inline_operands[1];
  const ValueId starts_within = code.compare(test.op, index.start, limit);
  const std::optional<i64> step = code.body().integer_constant(index.step);
  if (step == 0) return starts_within;
  const ValueId above =
      code.binary(Op::Sub, code.binary(Op::Sub, limit, index.start), word(test.op == Op::LtU ? 1 : 0));
  if (step) {
    const ValueId most_turns = *step > 0 ? code.binary(Op::DivU, above, index.step)
                                         : code.binary(Op::DivU, index.start, code.unary(Op::Neg, index.step));
    return code.binary(Op::And, starts_within, code.compare(Op::LeU, turns, most_turns));
  }
  const ValueId cannot_wrap = code.compare(Op::LeU, code.binary(Op::Or, turns, index.step), word(UINT32_MAX));
  const ValueId has_room = code.compare(Op::LeU, code.binary(Op::Mul, turns, index.step), above);
  return code.binary(Op::And, starts_within, code.binary(Op::And, cannot_wrap, has_room));
}

// Only checks that every iteration runs, since another may be guarded just because it would fail.
void find_checks(PassContext& context, const Induction& induction, ArenaVector<InstrId>& checks) {
  const Body& body = context.body;
  for (const BlockId block : induction.blocks()) {
    if (!context.dominators().dominates(block, induction.loop().latch)) continue;
    for (const InstrId id : body.instrs_in(block)) {
      if (body[id].op != Op::Check) continue;
      if (induction.is_invariant(body.operand(id, 0)) || moving_bound(body, induction, id) != nullptr)
        checks.push_back(id);
    }
  }
}

std::optional<Versioning> plan_versioning(PassContext& context, LoopId id, ArenaVector<InstrId>& checks) {
  Body& body = context.body;
  const Loop& loop = context.loops()[id];
  if (!loop.is_innermost || !is_worth_optimizing(body, loop)) return std::nullopt;
  Induction induction(context, id);
  const u32 size = code_size(body, induction.blocks(), kLargestVersionedLoop);
  // A loop with another way out tends to be too short to repay the test.
  if (size > kLargestVersionedLoop || induction.exit_count() != 1) return std::nullopt;
  const u32 first = checks.size();
  find_checks(context, induction, checks);
  const std::optional<CountedExit> exit =
      size <= kSizePerCheck * (checks.size() - first) ? induction.counted_exit() : std::nullopt;
  const std::optional<TurnCount> count = exit ? induction.turn_count(*exit) : std::nullopt;
  if (!count) return std::nullopt;

  ValueId condition = count->condition;
  for (const InstrId check : checks.items().subspan(first)) {
    const ValueId own = body.operand(check, 0);
    const ValueId holds =
        induction.is_invariant(own) ? own : holds_throughout(induction, *body.definition(own), count->turns);
    condition = induction.before_loop().binary(Op::And, condition, holds);
  }
  if (body.integer_constant(condition) == 0) return std::nullopt;
  return Versioning{id, condition, {first, checks.size() - first}};
}

void add_checked_copy(PassContext& context, Duplicator& duplicator, const Versioning& plan) {
  Body& body = context.body;
  const Loop& loop = context.loops()[plan.loop];
  const BlockId checked_header = duplicator.duplicate(context.loops().blocks(plan.loop));
  for (const BlockId block : context.loops().blocks(plan.loop)) body[duplicator[block]].is_cold = true;

  const InstrId entry = body.terminator(loop.entering);
  const BlockId fast = body.split_block(entry);
  const BlockId checked = body.add_block();
  body[checked].is_cold = true;
  add_jump(body, checked, checked_header, context.scratch.copy(body.operands(entry)), entry);
  Builder builder(context.module, body);
  builder.move_before(entry);
  builder.move_to_end(loop.entering);
  builder.branch(plan.condition, fast, checked);
}

}  // namespace

Changed version_loops(PassContext& context) {
  Body& body = context.body;
  ArenaVector<InstrId> checks(context.scratch);
  ArenaVector<Versioning> plans(context.scratch);
  for (const LoopId id : context.loops().ids()) {
    if (const std::optional<Versioning> plan = plan_versioning(context, id, checks)) plans.push_back(*plan);
  }
  if (plans.empty()) return Changed::Nothing;
  Duplicator duplicator(context);
  for (const Versioning& plan : plans) {
    if (!body.is_constant(plan.condition)) add_checked_copy(context, duplicator, plan);
    for (const InstrId check : checks.items().subspan(plan.checks.offset, plan.checks.size)) {
      context.remark(body[check].location, "check moved: one test before the loop covers every iteration");
      body.erase(check);
    }
  }
  return std::max(duplicator.finish(), Changed::Instrs);
}

}  // namespace nx
