// backends/wasm/trees.cpp: nests each value that is used once, in its own block, into the expression that uses it.
// That delays it until the root of the tree, so what reads memory must not pass a write, nor a call any other effect.
// Needs: exact use counts. Cost: linear.
#include "backends/wasm/trees.h"

#include "ir/op_info.h"

namespace nx::wasm {
namespace {

// Counted from the end of the block, up to but not including an instruction.
struct Distance {
  u32 writes = 0;
  u32 effects = 0;
};

struct Nesting {
  InstrId user;  // the last one seen
  u32 depth = 0;
  Distance after;  // includes the instruction itself
};

bool can_delay(const Instr& instr, Distance here, Distance root) {
  if (instr.result_count != 1 || instr.op == Op::Alloca) return false;
  if (!is_removable(instr.op)) return here.effects == root.effects;
  return !has_effect(instr.op, effects::kReads) || here.writes == root.writes;
}

void form_block_trees(const Body& body, BlockId block, Roots& roots, SideTable<InstrId, Nesting>& nestings) {
  Distance distance;
  for (InstrId id = body[block].last; id; id = body[id].previous) {
    const Instr& instr = body[id];
    Nesting& nesting = nestings[id];
    const InstrId user = nesting.user;
    const bool is_nested = user && body[user].block == block && body[instr.result].use_count == 1 &&
                           nestings[user].depth < kDeepestTree &&
                           can_delay(instr, distance, nestings[roots[user]].after);
    roots[id] = is_nested ? roots[user] : id;
    nesting.depth = is_nested ? nestings[user].depth + 1 : 0;

    distance.writes += has_effect(instr.op, effects::kWrites | effects::kOrdered) ? 1 : 0;
    distance.effects += is_pure(instr.op) ? 0 : 1;
    nesting.after = distance;
    for (const ValueId operand : body.operands(instr)) {
      if (body[operand].instr) nestings[body[operand].instr].user = id;
    }
  }
}

}  // namespace

Roots form_trees(const Body& body, Structure structure, Arena& arena) {
  Roots roots(arena, body.instr_ids().size());
  SideTable<InstrId, Nesting> nestings(arena, body.instr_ids().size());
  for (const Statement& statement : structure) {
    if (statement.kind == StatementKind::Code) form_block_trees(body, statement.block, roots, nestings);
  }
  return roots;
}

}  // namespace nx::wasm
