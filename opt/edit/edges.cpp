#include "opt/edit/edges.h"

namespace nx {

void add_jump(Body& body, BlockId from, BlockId to, std::span<const ValueId> arguments, InstrId like) {
  const InstrId jump = body.insert({Op::Br, kVoid, arguments}, from);
  body[jump].location = body[like].location;
  body[jump].inline_site = body[like].inline_site;
  body.add_edge(from, to);
}

void replace_with_jump(Body& body, BlockId from, BlockId to, std::span<const ValueId> arguments) {
  const InstrId old = body.terminator(from);
  body.erase(old);
  add_jump(body, from, to, arguments, old);
}

BlockId split_edge(Body& body, BlockId from, u32 position) {
  const BlockId to = body.successors(from)[position];
  const BlockId middle = body.add_block();
  body[middle].is_cold = body[from].is_cold || body[to].is_cold;
  body.redirect_edge(from, position, middle);
  add_jump(body, middle, to, {}, body.terminator(from));
  return middle;
}

bool split_critical_edges(Body& body) {
  bool changed = false;
  for (const BlockId block : body.block_ids()) {
    if (body[block].is_erased || ends_in(body, block, Op::Br)) continue;
    for (u32 i = 0; i < body[block].successors.size; ++i) {
      if (body.predecessors(body.successors(block)[i]).size() == 1) continue;
      split_edge(body, block, i);
      changed = true;
    }
  }
  return changed;
}

bool are_same_jumps(const Body& body, BlockId a, BlockId b) {
  if (!is_only_jump(body, a) || !is_only_jump(body, b) || body.successors(a)[0] != body.successors(b)[0]) return false;
  const std::span<const ValueId> arguments = body.operands(body.terminator(a));
  return std::equal(arguments.begin(), arguments.end(), body.operands(body.terminator(b)).begin(),
                    [&](ValueId x, ValueId y) { return body.resolve(x) == body.resolve(y); });
}

bool absorb_successor(Body& body, BlockId block, u32 most_instrs) {
  if (!ends_in(body, block, Op::Br)) return false;
  const BlockId next = body.successors(block)[0];
  if (body.predecessors(next).size() != 1) return false;
  InstrId beyond = body[next].first;
  for (u32 i = 0; beyond && i < most_instrs; ++i) beyond = body[beyond].next;
  if (beyond) return false;
  for (const ValueId param : body.params(next)) body.replace(param, argument_from(body, block, param));
  body.erase(body.terminator(block));
  body[block].is_cold |= body[next].is_cold && block != kEntryBlock;
  body.merge_blocks(block, next);
  return true;
}

u32 taken_successor(const Body& body, BlockId block, i64 operand) {
  if (ends_in(body, block, Op::BrCond)) return operand != 0 ? 0 : 1;
  const std::span<const SwitchCase> cases = body.cases(block);
  const auto found =
      std::partition_point(cases.begin(), cases.end(), [&](const SwitchCase& arm) { return arm.high < operand; });
  return found != cases.end() && found->low <= operand ? found->successor : 0;
}

}  // namespace nx
