// opt/clean_blocks.cpp: merges blocks that follow one another, skips empty ones, and drops idle branches.
// Needs: split edges, and keeps them. Keeps valid: nothing. Cost: linear.
// After the "Clean" algorithm in Cooper and Torczon, "Engineering a Compiler".
#include "opt/edit/edges.h"
#include "opt/passes.h"

namespace nx {
namespace {

// Leads the predecessors of a block that only jumps on straight to its successor.
bool skip_empty_join(PassContext& context, BlockId block) {
  Body& body = context.body;
  if (body.predecessors(block).size() < 2 || !is_only_jump(body, block)) return false;
  // A loop keeps its one entry and its one latch.
  const BlockId target = body.successors(block)[0];
  for (const BlockId predecessor : body.predecessors(target)) {
    if (context.order().is_back_edge(predecessor, target)) return false;
  }
  const InstrId jump = body.terminator(block);
  body.resolve_operands(jump);
  const std::span<const ValueId> passed = context.scratch.copy(body.operands(jump));
  const auto is_own_param = [&](ValueId value) { return body[value].block == block; };
  i64 other_uses = 0;
  for (const ValueId param : body.params(block)) other_uses += body[param].use_count;
  if (other_uses != std::count_if(passed.begin(), passed.end(), is_own_param)) return false;

  const std::span<ValueId> arguments = context.scratch.array<ValueId>(passed.size());
  while (!body.predecessors(block).empty()) {
    const BlockId from = body.predecessors(block)[0];
    for (u32 i = 0; i < passed.size(); ++i) {
      arguments[i] = is_own_param(passed[i]) ? argument_from(body, from, passed[i]) : passed[i];
    }
    body.set_operands(body.terminator(from), arguments);
    body.redirect_edge(from, 0, target);
  }
  body.erase_block(block);
  return true;
}

bool drop_idle_branch(PassContext& context, BlockId block) {
  Body& body = context.body;
  if (!ends_in(body, block, Op::BrCond) && !ends_in(body, block, Op::Switch)) return false;
  const BlockId kept = body.successors(block)[0];
  for (const BlockId other : body.successors(block).subspan(1)) {
    if (!are_same_jumps(body, kept, other)) return false;
  }
  const std::span<const BlockId> dropped = context.scratch.copy(body.successors(block).subspan(1));
  replace_with_jump(body, block, kept);
  for (const BlockId other : dropped) body.erase_block(other);
  return true;
}

// All that a function which keeps its structure allows: a block that names a merge point, or is one, stays itself.
Changed join_straight_runs(PassContext& context) {
  Body& body = context.body;
  SideTable<BlockId, bool> is_merge(context.scratch, body.block_ids().size());
  for (const BlockId block : context.order().blocks()) {
    if (body[block].merge) is_merge[body[block].merge] = true;
  }
  Changed changed = Changed::Nothing;
  for (const BlockId block : context.order().blocks()) {
    while (!body[block].is_erased && !body[block].merge && ends_in(body, block, Op::Br) &&
           !is_merge[body.successors(block)[0]] && absorb_successor(body, block))
      changed = Changed::Blocks;
  }
  return changed;
}

}  // namespace

Changed clean_blocks(PassContext& context) {
  if (context.keeps_structure) return join_straight_runs(context);
  Body& body = context.body;
  const std::span<const BlockId> blocks = context.order().blocks();
  bool changed = false;
  // Forwards, so that each instruction moves once.
  for (const BlockId block : blocks) {
    while (!body[block].is_erased && absorb_successor(body, block)) changed = true;
  }
  for (size_t i = blocks.size(); i-- > 0;) {
    if (body[blocks[i]].is_erased) continue;
    if (drop_idle_branch(context, blocks[i])) {
      while (absorb_successor(body, blocks[i])) continue;
      changed = true;
    }
    changed |= skip_empty_join(context, blocks[i]);
  }
  return changed ? Changed::Blocks : Changed::Nothing;
}

}  // namespace nx
