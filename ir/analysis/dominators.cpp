// ir/analysis/dominators.cpp: in a reducible graph, a block's immediate dominator is the common ancestor of its forward
// predecessors, so one pass in reverse postorder is enough. Skip pointers make each ancestor search logarithmic.
// After Cooper, Harvey and Kennedy, "A Simple, Fast Dominance Algorithm", and Myers, "An Applicative Random-Access
// Stack".
#include "ir/analysis/dominators.h"

namespace nx {

Dominators::Dominators(const Body& body, const BlockOrder& order, Arena& arena)
    : nodes_(arena, body.block_ids().size()) {
  nodes_[kEntryBlock].skip = kEntryBlock;
  for (const BlockId block : order.blocks().subspan(1)) {
    BlockId dominator;
    for (const BlockId predecessor : body.predecessors(block)) {
      if (order.position(predecessor) >= order.position(block)) continue;
      dominator = dominator ? common(dominator, predecessor) : predecessor;
    }
    attach(block, dominator);
  }
  number(order, arena);
  if (!order.has_cycle()) return;
  for (const BlockId block : order.blocks()) {
    for (const BlockId successor : body.successors(block)) {
      if (order.is_back_edge(block, successor) && !dominates(successor, block)) is_reducible_ = false;
    }
  }
}

void Dominators::attach(BlockId id, BlockId parent) {
  const Node& above = nodes_[parent];
  const Node& skipped_to = nodes_[above.skip];
  const bool has_equal_strides = above.depth - skipped_to.depth == skipped_to.depth - nodes_[skipped_to.skip].depth;
  nodes_[id] = {.parent = parent, .skip = has_equal_strides ? skipped_to.skip : parent, .depth = above.depth + 1};
}

void Dominators::number(const BlockOrder& order, Arena& arena) {
  const std::span<const BlockId> blocks = order.blocks();
  // Until the second loop, `position` counts back from the end of the parent's subtree.
  for (size_t i = blocks.size() - 1; i > 0; --i) {
    Node& node = nodes_[blocks[i]];
    nodes_[node.parent].size += node.size;
    node.position = nodes_[node.parent].size - 1;
  }
  preorder_ = arena.uninitialized<BlockId>(blocks.size());
  for (const BlockId block : blocks) {
    Node& node = nodes_[block];
    if (node.parent) node.position = nodes_[node.parent].position + nodes_[node.parent].size - node.position;
    preorder_[node.position] = block;
  }
}

BlockId Dominators::common(BlockId a, BlockId b) const {
  if (depth(a) < depth(b)) std::swap(a, b);
  while (depth(a) > depth(b)) a = depth(nodes_[a].skip) >= depth(b) ? nodes_[a].skip : parent(a);
  while (a != b) {
    const bool can_skip = nodes_[a].skip != nodes_[b].skip;
    a = can_skip ? nodes_[a].skip : parent(a);
    b = can_skip ? nodes_[b].skip : parent(b);
  }
  return a;
}

}  // namespace nx
