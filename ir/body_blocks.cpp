// ir/body_blocks.cpp: a body's blocks, their parameters and the edges between them.
#include "ir/body.h"

namespace nx {

void Body::reset(FuncId function) {
  constexpr size_t kFirstConstantTableSize = 256;
  function_ = function;
  values_.clear();
  instrs_.clear();
  blocks_.clear();
  inline_sites_.clear();
  variables.clear();
  value_lists_.clear();
  block_lists_.clear();
  case_lists_.clear();
  vector_bytes_.clear();
  constant_table_.assign(kFirstConstantTableSize, {});
  constant_count_ = 0;
  has_replacements_ = false;
  add_block();
}

ValueId Body::add_param(BlockId block, TypeId type) {
  List& list = blocks_[block].params;
  const ValueId id = values_.add(Value{.kind = ValueKind::Param, .type = type, .block = block, .position = list.size});
  value_lists_.push(list, id);
  return id;
}

void Body::remove_params(BlockId block, std::span<const bool> removed) {
  const std::span<ValueId> all = value_lists_[blocks_[block].params];
  u32 kept = 0;
  for (u32 i = 0; i < all.size(); ++i) {
    if (removed[i]) {
      values_[all[i]].block = {};
    } else {
      values_[all[i]].position = kept;
      all[kept++] = all[i];
    }
  }
  blocks_[block].params.size = kept;

  for (const BlockId predecessor : predecessors(block)) {
    const std::span<ValueId> arguments = mutable_operands(terminator(predecessor));
    Instr& jump = instrs_[terminator(predecessor)];
    ValueId* slot = kept <= kInlineOperands ? jump.inline_operands.data() : arguments.data();
    for (u32 i = 0; i < arguments.size(); ++i) {
      if (removed[i]) {
        --values_[resolve(arguments[i])].use_count;
      } else {
        *slot++ = arguments[i];
      }
    }
    jump.operand_count = kept;
  }
}

void Body::erase_block(BlockId id) {
  while (blocks_[id].last) erase(blocks_[id].last);
  blocks_[id].is_erased = true;
}

BlockId Body::split_block(InstrId first) {
  const BlockId head = instrs_[first].block;
  const BlockId tail = add_block();
  blocks_[tail].is_cold = blocks_[head].is_cold;
  move_tail(first, head, tail);
  return tail;
}

void Body::merge_blocks(BlockId first, BlockId second) {
  move_tail(blocks_[second].first, second, first);
  blocks_[second].is_erased = true;
}

void Body::move_tail(InstrId first, BlockId from, BlockId to) {
  while (first) {
    const InstrId next = instrs_[first].next;
    move(first, to);
    first = next;
  }
  std::swap(blocks_[from].successors, blocks_[to].successors);
  std::swap(blocks_[from].cases, blocks_[to].cases);
  if (blocks_[from].merge) blocks_[to].merge = std::exchange(blocks_[from].merge, {});
  for (const BlockId successor : successors(to)) {
    const std::span<BlockId> edges = block_lists_[blocks_[successor].predecessors];
    *std::find(edges.begin(), edges.end(), from) = to;
  }
}

void Body::add_edge(BlockId from, BlockId to) {
  block_lists_.push(blocks_[from].successors, to);
  block_lists_.push(blocks_[to].predecessors, from);
}

void Body::redirect_edge(BlockId from, u32 position, BlockId to) {
  remove_predecessor(std::exchange(block_lists_[blocks_[from].successors][position], to), from);
  block_lists_.push(blocks_[to].predecessors, from);
}

void Body::remove_edges_from(BlockId id) {
  for (const BlockId successor : successors(id)) remove_predecessor(successor, id);
  blocks_[id].successors.size = 0;
  blocks_[id].cases.size = 0;
}

void Body::remove_predecessor(BlockId block, BlockId predecessor) {
  const std::span<BlockId> edges = block_lists_[blocks_[block].predecessors];
  *std::find(edges.begin(), edges.end(), predecessor) = edges.back();
  --blocks_[block].predecessors.size;
}

}  // namespace nx
