// backends/common/structure.h: a body's control flow as nested blocks, loops, ifs and switches, for the targets that
// have no `goto`. The tree is written out as a list, like a program's text, so a printer is one loop without recursion.
#pragma once

#include <string>

#include "ir/body.h"
#include "support/arena.h"

namespace nx {

enum class StatementKind : u8 {
  Code,   // the instructions of `block`, without its terminator
  Pass,   // the operands of the `br` that ends `block` become its successor's parameters, all at once
  Leave,  // the terminator of `block`, which has no successor

  // Constructs. Each is closed by an End, and `link` is where that stands.
  Block,   // runs once; it is there to be left by a Break
  Loop,    // only a Continue repeats it, and only a Break leaves it: its End is never reached
  If,      // on the operand of the `br_cond` that ends `block`, or on its negation
  Switch,  // on the `switch` that ends `block`; a Case follows at once

  // Parts of a construct, whose opening statement is at `link`. Reaching Else or Case goes on after the End.
  Else,
  Case,  // for the successor numbered `number`; the first, number 0, is the default
  End,

  // Jumps. `link` is the opening statement of a construct around them.
  Break,     // to just after the End of a Block, Loop or Switch
  Continue,  // to the start of a Loop

  // Only `limit_to_single_exits` makes these. They share one integer variable, which starts as 0.
  SetExit,    // sets it to `number`
  IfExit,     // a construct like If, on whether it equals `number`
  IfAnyExit,  // the same, on whether it is not 0
};

struct Statement {
  StatementKind kind = StatementKind::Code;
  bool is_negated = false;
  BlockId block;
  u32 link = 0;
  u32 number = 0;
};

using Structure = std::span<const Statement>;

constexpr bool opens_construct(StatementKind kind) {
  using enum StatementKind;
  return kind == Block || kind == Loop || kind == If || kind == Switch || kind == IfExit || kind == IfAnyExit;
}

// Each reachable block has exactly one Code, after those of its dominators. A value may be used outside the construct
// that defines it. A named merge block follows the construct of the block that names it, and whatever that block
// dominates on the way there stays inside: the `op` of `if c { op; break }` is still in its loop.
Structure structurize(const Body& body, Arena& arena);

// For languages whose `break` and `continue` take no label. Afterwards a Break names the innermost Block, Loop or
// Switch around it, and a Continue the innermost Block or Loop. So a Block may be printed as a loop that runs once.
Structure limit_to_single_exits(Structure structure, Arena& arena);

// For each statement, where the part of a construct that holds it ends.
std::vector<u32> find_scope_ends(Structure statements);

// One statement a line, indented.
std::string print_structure(Structure structure);

}  // namespace nx
