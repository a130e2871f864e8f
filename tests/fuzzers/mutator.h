// tests/fuzzers/mutator.h: changes text by tokens, brackets and lines. A changed byte seldom gets past the lexer,
// while most of these changes reach the checker, and many the back ends.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "support/random.h"

namespace nx::fuzzers {

using Words = std::vector<std::string_view>;

struct Dictionary {
  std::vector<Words> families;  // a word of one is likely to fit where another stands
  Words around_operand;         // in these two, `#` stands for what is wrapped
  Words around_lines;
};

const Dictionary& source_dictionary();
const Dictionary& text_ir_dictionary();

// One change.
std::string mutate_text(std::string_view text, std::string_view donor, const Dictionary& dictionary,
                        SeededRandom& random);
// One change to Nx source, which mostly keeps it free of syntax errors.
std::string mutate_source(std::string_view text, std::string_view donor, SeededRandom& random);

}  // namespace nx::fuzzers
