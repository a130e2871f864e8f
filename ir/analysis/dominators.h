// ir/analysis/dominators.h: the dominator tree. Every question is about reachable blocks.
#pragma once

#include "ir/analysis/block_order.h"

namespace nx {

class Dominators {
 public:
  Dominators(const Body& body, const BlockOrder& order, Arena& arena);

  // False if a cycle can be entered at two blocks. The tree then ignores the edges that close cycles.
  bool is_reducible() const { return is_reducible_; }

  // None for the entry block.
  BlockId parent(BlockId id) const { return nodes_[id].parent; }
  u32 depth(BlockId id) const { return nodes_[id].depth; }
  // A block dominates itself. Constant time.
  bool dominates(BlockId a, BlockId b) const { return nodes_[b].position - nodes_[a].position < nodes_[a].size; }
  // The deepest block that dominates both. Logarithmic time.
  BlockId common(BlockId a, BlockId b) const;

  // Each block, then the subtrees of its children in reverse postorder. So, back edges aside, a block also comes after
  // all its predecessors.
  std::span<const BlockId> preorder() const { return preorder_; }
  u32 position(BlockId id) const { return nodes_[id].position; }
  // The block and all that it dominates, in preorder.
  std::span<const BlockId> subtree(BlockId id) const { return preorder_.subspan(nodes_[id].position, nodes_[id].size); }

 private:
  struct Node {
    BlockId parent;
    BlockId skip;  // an ancestor, chosen so that any other is a logarithmic number of steps away
    u32 depth = 0;
    u32 position = 0;  // in the preorder
    u32 size = 1;      // of the subtree
  };

  void attach(BlockId id, BlockId parent);
  void number(const BlockOrder& order, Arena& arena);

  SideTable<BlockId, Node> nodes_;
  std::span<BlockId> preorder_;
  bool is_reducible_ = true;
};

}  // namespace nx
