// ir/analysis/loops.cpp: finds loops from the inside out, by walking back from each latch and stepping over the loops
// already found. Cost: near linear. After Tarjan, "Testing Flow Graph Reducibility".
#include "ir/analysis/loops.h"

namespace nx {
namespace {

// Fills in the edges of a loop with this header, and adds the source of each back edge to `latches`.
Loop describe_header(const Body& body, const BlockOrder& order, BlockId header, ArenaVector<BlockId>& latches) {
  Loop loop{.header = header, .blocks = {0, 1}};
  u32 entries = 0;
  for (const BlockId predecessor : body.predecessors(header)) {
    if (!order.is_reachable(predecessor)) continue;
    if (order.is_back_edge(predecessor, header)) {
      latches.push_back(predecessor);
    } else {
      loop.entering = ++entries == 1 ? predecessor : BlockId{};
    }
  }
  if (latches.size() == 1) loop.latch = latches[0];
  return loop;
}

LoopId outermost_so_far(ArenaVector<LoopId>& outer, LoopId id) {
  while (outer[id.index] != id) id = outer[id.index] = outer[outer[id.index].index];
  return id;
}

}  // namespace

LoopForest::LoopForest(const Body& body, const BlockOrder& order, Arena& arena)
    : loop_of_(arena, body.block_ids().size()), nested_order_(order.blocks()) {
  if (!order.has_cycle()) return;
  positions_ = {arena, body.block_ids().size(), ~u32{0}};
  find_loops(body, order, arena);
  nest(order, arena);
}

void LoopForest::find_loops(const Body& body, const BlockOrder& order, Arena& arena) {
  ArenaVector<Loop> loops(arena);
  ArenaVector<LoopId> outer(arena);
  ArenaVector<BlockId> pending(arena);
  for (u32 i = order.size(); i-- > 0;) {
    const BlockId header = order.blocks()[i];
    if (body.predecessors(header).size() < 2) continue;
    Loop loop = describe_header(body, order, header, pending);
    if (pending.empty()) continue;
    const LoopId id(loops.size());
    outer.push_back(id);
    loop_of_[header] = id;
    while (!pending.empty()) {
      BlockId block = pending.pop_back();
      if (!loop_of_[block]) {
        loop_of_[block] = id;
        ++loop.blocks.size;
      } else {
        const LoopId inner = outermost_so_far(outer, loop_of_[block]);
        if (inner == id) continue;
        outer[inner.index] = loops[inner.index].parent = id;
        loop.blocks.size += loops[inner.index].blocks.size;
        loop.is_innermost = false;
        block = loops[inner.index].header;
      }
      for (const BlockId predecessor : body.predecessors(block)) {
        if (order.position(predecessor) < order.position(block)) pending.push_back(predecessor);
      }
    }
    loops.push_back(loop);
  }
  loops_ = loops.items();
}

void LoopForest::nest(const BlockOrder& order, Arena& arena) {
  const std::span<BlockId> nested = arena.uninitialized<BlockId>(order.size());
  const std::span<u32> next_in_loop = arena.uninitialized<u32>(loops_.size());
  u32 next_outside = 0;
  const auto next_in = [&](LoopId id) -> u32& { return id ? next_in_loop[id.index] : next_outside; };
  for (const BlockId block : order.blocks()) {
    const LoopId id = loop_of_[block];
    if (is_header(block)) {
      Loop& loop = loops_[id.index];
      if (loop.parent) loop.depth = loops_[loop.parent.index].depth + 1;
      loop.blocks.offset = next_in(id) = next_in(loop.parent);
      next_in(loop.parent) += loop.blocks.size;
    }
    positions_[block] = next_in(id)++;
    nested[positions_[block]] = block;
  }
  nested_order_ = nested;
}

}  // namespace nx
