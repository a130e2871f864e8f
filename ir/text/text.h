// ir/text/text.h: the text form of the IR, which docs/ir.md describes. A module's text is its header and then the body
// of each function that is not extern. Printing what was parsed from printed text gives the same text.
#pragma once

#include "ir/body.h"
#include "ir/module.h"
#include "support/diagnostics.h"

namespace nx {

// Text is stored, so a change that an older reader would misread takes a new version.
inline constexpr u32 kTextIrVersion = 1;

std::string print_module_header(const Module& module);
// Blocks stand in reverse postorder, and they and the values are numbered as they come.
std::string print_body(const Module& module, const Body& body);
// The same for a body that may be broken, with a comment beside the instruction, or else the block.
std::string print_marked_body(const Module& module, const Body& body, BlockId block, InstrId instr);
// The header, and each body that it calls for.
std::string print_module(const Module& module, const BodyProvider& bodies);

// Null after an error. Every body has passed the verifier, and is loaded as it was written.
std::unique_ptr<BodyProvider> parse_ir(const SourceFile& file, Diagnostics& diagnostics);

}  // namespace nx
