#include "tests/fuzzers/mutator.h"

#include <algorithm>
#include <cctype>

#include "frontend/syntax/parse.h"

namespace nx::fuzzers {
namespace {

constexpr std::string_view kOpeners = "([{";
constexpr std::string_view kClosers = ")]}";

constexpr std::string_view kOddText[] = {
    "\n", "\n\n", "\r\n", "\r",  "\t",   " ", "// c\n", "/* c */", "/*\n c */", "\n/// c\n", ";",      ",",
    "\"", "'",    "\\",   "#!a", "\xFF", "é", "😀",      "\u00A0",  "\uFEFF",    "\u202E",    {"\0", 1}};

bool is_one_of(char letter, std::string_view letters) { return letters.find(letter) != std::string_view::npos; }
bool is_digit(char letter) { return std::isdigit(static_cast<u8>(letter)) != 0; }
bool is_in_word(char letter) { return std::isalnum(static_cast<u8>(letter)) != 0 || letter == '_'; }

// Near enough to both Nx and text IR, and it accepts anything.
size_t token_size(std::string_view text) {
  const auto run = [&](auto continues) {
    size_t size = 1;
    while (size < text.size() && continues(text[size], size)) ++size;
    return size;
  };
  if (text[0] == '"') return std::min(text.find_first_of("\"\n", 1), text.size() - 1) + 1;
  const bool is_symbol = is_one_of(text[0], "%@$") && text.size() > 1 && is_in_word(text[1]);
  if (is_symbol || is_digit(text[0])) {
    return run([&](char next, size_t at) { return is_in_word(next) || (next == '.' && text.substr(at, 2) != ".."); });
  }
  if (is_in_word(text[0])) return run([](char next, size_t) { return is_in_word(next); });
  return run([&](char next, size_t) { return !is_one_of(text[0], ",:()[]{}\n") && is_one_of(next, "=<>&|"); });
}

Words split_tokens(std::string_view text) {
  Words tokens;
  for (size_t size = 0; !text.empty(); text.remove_prefix(size)) {
    const bool is_comment = text.starts_with("//");
    size = is_comment ? std::min(text.find('\n'), text.size()) : text[0] == ' ' ? 1 : token_size(text);
    if (!is_comment && text[0] != ' ') tokens.push_back(text.substr(0, size));
  }
  return tokens;
}

// Names are alike, as are numbers, and symbols with one sigil.
char token_class(std::string_view token) { return is_digit(token[0]) ? '0' : is_in_word(token[0]) ? 'a' : token[0]; }

// Every part that it picks is a view into the text.
class Parts {
 public:
  Parts(std::string_view text, SeededRandom& random) : tokens(split_tokens(text)), random_(random) {}

  size_t any() { return random_.below(tokens.size()); }

  // Any token, if none fits.
  template <typename Fits>
  size_t any_that(Fits fits) {
    std::vector<size_t> found;
    for (size_t at = 0; at < tokens.size(); ++at) {
      if (fits(at)) found.push_back(at);
    }
    return found.empty() ? any() : random_.pick(found);
  }

  // A name, literal or bracket, with the brackets that follow it.
  std::string_view operand() {
    const size_t first = any_that([&](size_t at) { return is_one_of(token_class(tokens[at]), "a0\"%(["); });
    size_t last = closer_of(first);
    while (last + 1 < tokens.size() && is_one_of(tokens[last + 1][0], "([")) last = closer_of(last + 1);
    return from_to(first, last);
  }

  // A line, with those that its brackets hold: a statement, a declaration or an instruction.
  std::string_view lines() {
    const size_t first =
        any_that([&](size_t at) { return (at == 0 || tokens[at - 1] == "\n") && !is_one_of(tokens[at][0], ")]}\n"); });
    size_t last = closer_of(first);
    while (last + 1 < tokens.size() && tokens[last] != "\n") last = closer_of(last + 1);
    return from_to(first, last);
  }

  const Words tokens;

 private:
  size_t closer_of(size_t at) const {
    for (int depth = 0; at + 1 < tokens.size(); ++at) {
      depth += is_one_of(tokens[at][0], kOpeners) - is_one_of(tokens[at][0], kClosers);
      if (depth <= 0) break;
    }
    return at;
  }
  std::string_view from_to(size_t first, size_t last) const { return {tokens[first].begin(), tokens[last].end()}; }

  SeededRandom& random_;
};

class Mutation {
 public:
  Mutation(std::string_view text, std::string_view donor, const Dictionary& dictionary, SeededRandom& random)
      : text_(text), dictionary_(dictionary), random_(random), own_(text, random), donor_(donor, random) {}

  std::string run() {
    if (own_.tokens.empty() || donor_.tokens.empty())
      return std::string(text_) + std::string(random_.pick(kOddText)) + "x";
    const std::string_view token = own_.tokens[own_.any()];
    switch (random_.below(16)) {
      case 0: return replace(random_.one_in(2) ? token : own_.operand(), "");
      case 1: return replace(token.substr(0, 0), random_.pick(kOddText));
      case 2: return replace(token, random_.pick(random_.pick(dictionary_.families)));
      case 3: return change_within_family(true);
      case 4:
      case 5:
      case 6: return change_within_family(false);
      case 7: return change_number();
      case 8:
      case 9: return change_to_similar();
      case 10: return replace(own_.operand(), either().operand());
      case 11: return wrap(own_.operand(), dictionary_.around_operand);
      case 12: return wrap(own_.lines(), dictionary_.around_lines);
      case 13: return replace(own_.lines(), random_.one_in(2) ? "" : either().lines());
      default: return replace(own_.lines().substr(0, 0), either().lines());
    }
  }

 private:
  Parts& either() { return random_.one_in(3) ? donor_ : own_; }

  std::string replace(std::string_view part, std::string_view with) const {
    return std::string(text_).replace(part.data() - text_.data(), part.size(), with);
  }

  std::string wrap(std::string_view part, const Words& patterns) {
    std::string wrapped;
    for (const char letter : random_.pick(patterns)) wrapped += letter == '#' ? part : std::string_view(&letter, 1);
    return replace(part, wrapped);
  }

  // Changing a type everywhere at once tends to keep the program well typed.
  std::string change_within_family(bool everywhere) {
    const Words& family = random_.pick(dictionary_.families);
    const auto is_member = [&](size_t at) { return std::ranges::find(family, own_.tokens[at]) != family.end(); };
    const size_t chosen = own_.any_that(is_member);
    if (!is_member(chosen)) return change_to_similar();
    const std::string_view word = random_.pick(family);
    std::string result(text_);
    for (size_t at = own_.tokens.size(); at-- > 0;) {
      const std::string_view token = own_.tokens[at];
      const bool changes = everywhere ? token == own_.tokens[chosen] : at == chosen;
      if (changes) result.replace(token.data() - text_.data(), token.size(), word);
    }
    return result;
  }

  std::string change_number() {
    const size_t at = own_.any_that([&](size_t any) { return is_digit(own_.tokens[any][0]); });
    const u64 near_power = (u64{1} << random_.below(random_.one_in(2) ? 8 : 64)) + random_.below(3) - 1;
    return replace(own_.tokens[at], (random_.one_in(6) ? "-" : "") + std::to_string(near_power));
  }

  // To a token of its class, which half of the time stands after the same token somewhere.
  std::string change_to_similar() {
    const size_t at = own_.any_that([&](size_t any) { return is_one_of(token_class(own_.tokens[any]), "a%@$\""); });
    const bool keeps_context = at > 0 && random_.one_in(2);
    Parts& from = either();
    const size_t other = from.any_that([&](size_t any) {
      return token_class(from.tokens[any]) == token_class(own_.tokens[at]) && from.tokens[any] != own_.tokens[at] &&
             (!keeps_context || (any > 0 && from.tokens[any - 1] == own_.tokens[at - 1]));
    });
    return replace(own_.tokens[at], from.tokens[other]);
  }

  std::string_view text_;
  const Dictionary& dictionary_;
  SeededRandom& random_;
  Parts own_;
  Parts donor_;
};

bool parses(const std::string& text) {
  front::Names names;
  Diagnostics diagnostics;
  front::parse_file(SourceFile(FileId(0), "input.nx", text), names, diagnostics);
  return !diagnostics.has_errors();
}

}  // namespace

std::string mutate_text(std::string_view text, std::string_view donor, const Dictionary& dictionary,
                        SeededRandom& random) {
  return Mutation(text, donor, dictionary, random).run();
}

std::string mutate_source(std::string_view text, std::string_view donor, SeededRandom& random) {
  std::string result = mutate_text(text, donor, source_dictionary(), random);
  for (u32 tries = random.below(4); tries > 0 && !parses(result); --tries) {
    result = mutate_text(text, donor, source_dictionary(), random);
  }
  return result;
}

}  // namespace nx::fuzzers
