// selftest/opt/harness/pass_test.h: runs passes on text IR, and checks both what they leave and what it computes.
#pragma once

#include <initializer_list>
#include <string_view>

namespace nx {

struct Occurrences {
  std::string_view text;
  int count = 0;
};

// `body` holds the blocks of `@f(%a: i64, %b: i64) -> i64`, after the entry's label. It may use the 256-byte globals
// `$g` and `$h`, and the functions in `others`, which get the passes first. `passes` are names, apart by spaces.
// Afterwards the text of `@f` must have each of `expected` that often, and the interpreter must find the same result,
// trap and globals as before, for many arguments. A failure ends the program.
void expect_passes(std::string_view passes, std::string_view body, std::initializer_list<Occurrences> expected,
                   std::string_view others = {});

}  // namespace nx
