// ir/op_text.h: the columns of the opcode table in words, for `nxc ops`, the reference page and the editor.
#pragma once

#include <string>
#include <vector>

#include "ir/op_info.h"

namespace nx {

// The mnemonic in capitals.
std::string op_name(Op op);
std::string_view family_title(Family family);
std::string_view pattern_text(Pattern pattern);
// How many bytes a pointer operand gives access to, as in "34 * c".
std::string extent_text(const OperandInfo& operand);
// As in "(T, T) -> T; T: integer scalar".
std::string signature_text(const OpInfo& row);
std::vector<std::string> effect_words(Effects set);
std::vector<std::string> law_words(const Laws& laws);
// "yes", "no", or the features and system that it takes.
std::string offer_text(const Support& support, Arch arch);

}  // namespace nx
