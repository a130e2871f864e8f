// opt/thread_jumps.cpp: where a predecessor's arguments already decide a block's branch, gives it a copy of the block,
// which `simplify` then folds. This is what makes an inlined `Option` or `&&` cost nothing.
// Needs: split edges. Keeps valid: nothing. Cost: near linear, since it copies only small blocks.
// No loop header is copied, so the control flow stays reducible.
#include "ir/rules/fold.h"
#include "opt/analysis/size.h"
#include "opt/edit/duplicator.h"
#include "opt/edit/edges.h"
#include "opt/passes.h"

namespace nx {
namespace {

constexpr u32 kLargestThreadedBlock = 16;
constexpr u32 kDeepestCondition = 4;

// The constant that a value of `block` has when that is entered from `from`, or none.
ValueId value_on_edge(Body& body, ValueId value, BlockId from, BlockId block, u32 depth = 0) {
  value = body.resolve(value);
  if (body.is_constant(value)) return value;
  if (body.defining_block(value) != block || depth == kDeepestCondition) return {};
  const Instr* definition = body.definition(value);
  if (definition == nullptr) {
    const ValueId argument = argument_from(body, from, value);
    return body.is_constant(argument) ? argument : ValueId{};
  }
  if (definition->operand_count == 0 || definition->operand_count > Expression::kMostOperands) return {};
  Expression expression = expression_of(body, *definition);
  for (u32 i = 0; i < expression.operand_count; ++i) {
    expression.operands[i] = value_on_edge(body, expression.operands[i], from, block, depth + 1);
    if (!expression.operands[i]) return {};
  }
  return fold_constants(body, expression);
}

bool may_thread_through(PassContext& context, BlockId block) {
  const Body& body = context.body;
  if (body.predecessors(block).size() < 2) return false;
  if (!ends_in(body, block, Op::BrCond) && !ends_in(body, block, Op::Switch)) return false;
  for (const BlockId predecessor : body.predecessors(block)) {
    if (context.order().is_back_edge(predecessor, block)) return false;
  }
  const u32 limit = kLargestThreadedBlock + body[block].cases.size;
  return code_size(body, {&block, 1}, limit) <= limit;
}

// Makes a `select` that each edge decides into a parameter, which needs no copy of the block.
bool select_on_edges(PassContext& context, InstrId id) {
  Body& body = context.body;
  const BlockId block = body[id].block;
  ArenaVector<ValueId> arguments(context.scratch);
  for (const BlockId from : body.predecessors(block)) {
    const ValueId decided = value_on_edge(body, body.operand(id, 0), from, block);
    if (!decided || context.order().is_back_edge(from, block)) return false;
    const ValueId chosen = body.resolve(body.operand(id, body[decided].bits != 0 ? 1 : 2));
    if (body[chosen].instr && body.defining_block(chosen) == block) return false;
    arguments.push_back(body[chosen].block == block ? argument_from(body, from, chosen) : chosen);
  }
  body.replace(body[id].result, body.add_param(block, body[id].type));
  body.erase(id);
  for (u32 i = 0; i < arguments.size(); ++i)
    body.append_operand(body.terminator(body.predecessors(block)[i]), arguments[i]);
  return true;
}

struct Thread {
  BlockId from;
  BlockId through;
  u32 successor = 0;
};

void find_threads(PassContext& context, BlockId block, ArenaVector<Thread>& threads) {
  Body& body = context.body;
  const u32 first = threads.size();
  for (const BlockId from : body.predecessors(block)) {
    const ValueId decided = value_on_edge(body, body.operand(body.terminator(block), 0), from, block);
    if (const std::optional<i64> bits = decided ? body.integer_constant(decided) : std::nullopt) {
      threads.push_back({from, block, taken_successor(body, block, *bits)});
    }
  }
  std::sort(threads.begin() + first, threads.end(), [](const Thread& a, const Thread& b) {
    return a.successor != b.successor ? a.successor < b.successor : a.from < b.from;
  });
}

}  // namespace

Changed thread_jumps(PassContext& context) {
  constexpr u32 kMostCopiedEdges = 4096;
  Body& body = context.body;
  ArenaVector<Thread> threads(context.scratch);
  Changed changed = Changed::Nothing;
  for (const BlockId block : context.order().blocks().subspan(1)) {
    if (body.params(block).empty()) continue;
    for (const InstrId id : body.instrs_in(block)) {
      if (body[id].op == Op::Select && select_on_edges(context, id)) changed = Changed::Instrs;
    }
    if (may_thread_through(context, block)) find_threads(context, block, threads);
  }
  if (threads.empty()) return changed;
  body.resolve_all();

  // The predecessors that go the same way share one copy.
  Duplicator duplicator(context);
  Thread previous;
  BlockId copy;
  u32 copied_edges = 0;
  for (const Thread& thread : threads) {
    if (thread.through != previous.through) copied_edges = 0;
    if (thread.through != previous.through || thread.successor != previous.successor) {
      copied_edges += body[thread.through].successors.size;
      if (copied_edges > kMostCopiedEdges) continue;
      copy = duplicator.duplicate({&thread.through, 1});
      replace_with_jump(body, copy, body.successors(thread.through)[thread.successor]);
    }
    body.redirect_edge(thread.from, 0, copy);
    previous = thread;
  }
  return duplicator.finish();
}

}  // namespace nx
