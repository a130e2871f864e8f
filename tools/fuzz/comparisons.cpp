// tools/fuzz/comparisons.cpp: nested tests of a few related terms, for range analysis to draw conclusions from. They
// run for every pair of extreme values, so a conclusion that forgets a wrap or a sign shows.
#include "tools/fuzz/writer.h"

namespace nx::fuzz {
namespace {

constexpr u32 kPairsOfExtremes = 81;
constexpr std::string_view kRelations[] = {"<", "<", "<=", ">", ">=", ">=", "==", "!="};
constexpr std::string_view kTermsOfTwo[] = {"({} + {})",     "({} - {})", "({} - {})",       "(min({}, {}))",
                                            "(max({}, {}))", "({} & {})", "({} % ({} | 1))", "({} / ({} | 1))"};
constexpr std::string_view kTermsOfOne[] = {"({} + 1)", "({} + 1)",  "({} - 1)", "({} - 1)", "({} + 2)", "({} * 2)",
                                            "({} / 2)", "({} >> 1)", "({} % 5)", "({} & 7)", "(0 - {})", "(abs({}))"};

}  // namespace

std::string Writer::related_term(TypeIndex type, const std::vector<std::string>& terms) {
  const u32 choice = random_.below(8);
  if (choice == 0) {
    const u32 bits = 8 << random_.below(4);
    return fill("({} as {} as {})",
                {random_.pick(terms), name_of(integer_type(bits, random_.one_in(2))), name_of(type)});
  }
  const std::string_view form = choice < 4 ? random_.pick(kTermsOfTwo) : random_.pick(kTermsOfOne);
  return choice < 4 ? fill(form, {random_.pick(terms), random_.pick(terms)}) : fill(form, {random_.pick(terms)});
}

std::string Writer::related_test(const std::vector<std::string>& terms) {
  const std::string_view form = random_.one_in(8) ? "({} as u64 {} {} as u64)" : "({} {} {})";
  return fill(form, {random_.pick(terms), std::string(random_.pick(kRelations)),
                     random_.one_in(4) ? below(3, 0) : random_.pick(terms)});
}

// It recurses `depth` levels.
void Writer::web_level(TypeIndex type, std::vector<std::string> terms, const std::string& items, u32 depth) {
  if (random_.one_in(2)) terms.push_back(related_term(type, terms));
  if (depth == 0) {
    if (may_trap_ && random_.one_in(2)) {
      const u32 choice = random_.below(4);
      line(choice == 0   ? fill("assert({})", {related_test(terms)})
           : choice == 1 ? fill("show({}[{}..{}].len as u64)", {items, random_.pick(terms), random_.pick(terms)})
                         : fill("show({}[{}] as u64)", {items, random_.pick(terms)}));
    }
    for (u32 i = 0; i < 3; ++i)
      line(fill("if {} { show({} as u64) }", {related_test(terms), related_term(type, terms)}));
    return;
  }
  if (random_.one_in(4)) {
    // A few turns of a loop, whose counter is one more term.
    const std::string counter = fresh_name('k');
    const std::string start = random_.one_in(3) ? "0" : random_.pick(terms);
    line(fill("var {}: {} = {}; var {}_turns = 0", {counter, name_of(type), start, counter}));
    line(fill("while {} {} {} && {}_turns < 3 {",
              {counter, std::string(random_.pick(kRelations)), random_.pick(terms), counter}));
    line(fill("  defer { {} = {}; {}_turns += 1 }", {counter, related_term(type, {counter}), counter}));
    terms.insert(terms.end(), 2, counter);
  } else {
    line(fill("if {} {", {related_test(terms)}));
  }
  ++indent_;
  web_level(type, std::move(terms), items, depth - 1);
  --indent_;
  line("}");
}

void Writer::comparison_web() {
  if (is_on_device_ || !has_room_for(kPairsOfExtremes * 2)) return assignment();
  const TypeIndex type = any_integer();
  const std::string items = fresh_name('v');
  std::vector<std::string> terms{fresh_name('v'), fresh_name('v')};
  line(fill("let {} = \"abcdef\"[..__opaque({})]", {items, below(7, 0)}));
  for (const std::string& term : terms) {
    line(fill("for {} in extremes<{}>() {", {term, name_of(type)}));
    ++indent_;
  }
  if (random_.one_in(2)) terms.push_back(fill("({}.len as {})", {items, name_of(type)}));
  web_level(type, terms, items, 1 + random_.below(4));
  for (u32 i = 0; i < 2; ++i) {
    --indent_;
    line("}");
  }
  cost_ += trips_ * kPairsOfExtremes * 6;
}

}  // namespace nx::fuzz
