// opt/edit/edges.h: small edits of the control flow.
//
// The passes keep every edge split: each successor of `br_cond` or `switch` has no other predecessor. So any block
// with two predecessors can take a parameter, what a branch has decided holds throughout its successor, and the
// block before a loop and those after it belong to that loop alone.
#pragma once

#include "ir/body.h"

namespace nx {

// Ends a block that has no terminator. It takes the place in the source of `like`.
void add_jump(Body& body, BlockId from, BlockId to, std::span<const ValueId> arguments, InstrId like);
// In place of the block's terminator.
void replace_with_jump(Body& body, BlockId from, BlockId to, std::span<const ValueId> arguments = {});

// Puts an empty block on an edge that carries no arguments.
BlockId split_edge(Body& body, BlockId from, u32 position);
// Returns whether there was one.
bool split_critical_edges(Body& body);

// Whether both blocks do nothing but jump, to one place with the same arguments.
bool are_same_jumps(const Body& body, BlockId a, BlockId b);
// Appends the block that this one jumps to, if nothing else enters it and it is short enough.
bool absorb_successor(Body& body, BlockId block, u32 most_instrs = ~u32{0});

// The position among its successors at which a `br_cond` or `switch` leaves, for this operand.
u32 taken_successor(const Body& body, BlockId block, i64 operand);

inline bool ends_in(const Body& body, BlockId block, Op op) { return body[body.terminator(block)].op == op; }
inline bool is_only_jump(const Body& body, BlockId block) { return body[body[block].first].op == Op::Br; }
// What a predecessor passes to a parameter.
inline ValueId argument_from(const Body& body, BlockId predecessor, ValueId param) {
  return body.resolve(body.operand(body.terminator(predecessor), body[param].position));
}

}  // namespace nx
