// ir/verify.h: checks every rule of body.h and of the opcode table, on a body that may be broken in any way.
#pragma once

#include <optional>
#include <string>

#include "ir/body.h"
#include "ir/module.h"
#include "support/arena.h"

namespace nx {

struct Flaw {
  std::string text;
  BlockId block;  // none if the flaw is in no one block
  InstrId instr;  // none if it is in no one instruction
};

// The first flaw, if there is one. Unreachable blocks and unresolved replacements are none.
std::optional<Flaw> find_flaw(const Module& module, const Body& body, Arena& scratch);

// A flaw is an internal error, which shows the body with the place marked.
void verify_body(const Module& module, const Body& body, Arena& scratch);

// What is wrong with the types, attributes and successors of one instruction, or an empty string.
std::string instruction_flaw(const Module& module, const Body& body, InstrId id);

}  // namespace nx
