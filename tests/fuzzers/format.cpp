// tests/fuzzers/format.cpp: formatting changes only white space, and formatting again changes nothing.
#include "frontend/format/format.h"

#include "frontend/syntax/parse.h"
#include "support/check.h"
#include "tests/fuzzers/fuzzers.h"
#include "tests/fuzzers/mutator.h"
#include "tests/fuzzers/repository.h"

namespace nx::fuzzers {
namespace {

std::optional<std::string> formatted(std::string_view text) {
  SourceMap sources;
  Diagnostics diagnostics;
  std::optional<std::string> result = front::format_file(sources.add("input.nx", std::string(text)), diagnostics);
  NX_CHECK(result.has_value() == render_diagnostics(diagnostics, sources).empty());
  return result;
}

// Tokens and comments in their order, found without the lexer that the formatter trusts.
std::string visible_text(std::string_view text) {
  if (text.starts_with("\uFEFF")) text.remove_prefix(3);
  std::string visible(text);
  std::erase_if(visible,
                [](char letter) { return letter == ' ' || letter == '\t' || letter == '\r' || letter == '\n'; });
  return visible;
}

bool check_format(std::string_view input) {
  const std::optional<std::string> once = formatted(input);
  if (!once) return false;
  if (visible_text(*once) != visible_text(input)) internal_error("formatting changes a token or a comment");
  if (formatted(*once) != once) internal_error("formatting again changes the text");
  return true;
}

// The formatter is all about the gaps between tokens, which the other changes seldom touch.
std::string mutate_layout(std::string_view input, std::string_view donor, SeededRandom& random) {
  constexpr std::string_view kGaps[] = {"", " ", "\n", "\n\n\n", "\r", " // c\n", "/* c */", "\n/* c */", "/*\n */\n"};
  const size_t gap = input.find_first_of(" \n()[]{},.<>", random.below(input.size() + 1));
  if (gap == std::string_view::npos || random.one_in(2)) return mutate_source(input, donor, random);
  return std::string(input).replace(gap, input[gap] == ' ' || input[gap] == '\n', random.pick(kGaps));
}

}  // namespace

const Fuzzer kFormatFuzzer{"format", sample_programs, mutate_layout, check_format};

}  // namespace nx::fuzzers
