// ir/rules/rule_table.cpp: parses and indexes rules.def. Recursion follows the nesting of the rules' own text.
#include "ir/rules/rule_table.h"

#include <algorithm>
#include <charconv>

#include "ir/op_info.h"
#include "support/check.h"

namespace nx {
namespace {

struct RuleText {
  bool is_equality;
  std::string_view pattern, replacement, condition;
};

constexpr RuleText kRuleTexts[] = {
#define NX_RULE(...) {false, __VA_ARGS__},
#define NX_EQUALITY(...) {true, __VA_ARGS__},
#include "ir/rules/rules.def"
#undef NX_EQUALITY
#undef NX_RULE
};

constexpr std::pair<std::string_view, TermKind> kTermWords[] = {
    {"MIN", TermKind::Minimum},
    {"MAX", TermKind::Maximum},
    {"width", TermKind::Width},
    {"log2", TermKind::Log2},
    {"is_integer", TermKind::IsInteger},
    {"is_power_of_two", TermKind::IsPowerOfTwo},
    {"has_exact_reciprocal", TermKind::HasExactReciprocal},
};

bool skip_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

std::string_view take_word(std::string_view& text) {
  const std::string_view word = text.substr(0, text.find_first_of("(),<>"));
  text.remove_prefix(word.size());
  return word;
}

Term term_for_word(std::string_view word) {
  if (const size_t place = kRuleVariables.find(word); word.size() == 1 && place != std::string_view::npos) {
    const TermKind kind = word <= "c" ? TermKind::Constant : word <= "w" ? TermKind::NonConstant : TermKind::AnyValue;
    return {.kind = kind, .variable = static_cast<u8>(place), .is_known = kind == TermKind::Constant};
  }
  Term literal;
  if (std::from_chars(word.begin(), word.end(), literal.literal).ec == std::errc{}) return literal;
  for (const auto& [spelling, kind] : kTermWords) {
    if (word == spelling) return {.kind = kind};
  }
  for (const Op op : all_ops()) {
    if (word == op_info(op).mnemonic) return {.kind = TermKind::Operation, .op = op};
  }
  internal_error("rules.def uses the unknown word `{}`", word);
}

}  // namespace

RuleTable::RuleTable(bool with_equalities) : roots_(1) {
  for (const RuleText& text : kRuleTexts) {
    if (with_equalities || !text.is_equality) add(text.pattern, text.replacement, text.condition);
  }
}

void RuleTable::add(std::string_view pattern, std::string_view replacement, std::string_view condition) {
  Rule rule{
      .text = pattern, .replacement = parse(replacement), .condition = condition.empty() ? TermId{} : parse(condition)};
  for (const TermId form : commuted_forms(parse(pattern))) {
    rule.pattern = form;
    index(rule);
  }
  NX_CHECK(pattern.empty() && replacement.empty() && condition.empty());
}

TermId RuleTable::parse(std::string_view& text) {
  Term term = term_for_word(take_word(text));
  if (skip_prefix(text, "<")) {
    term.variable = term_for_word(take_word(text)).variable;
    NX_CHECK(skip_prefix(text, ">"));
  }
  if (skip_prefix(text, "(")) {
    do {
      const TermId operand = parse(text);
      term.operands.at(term.operand_count++) = operand;
      term.is_known &= terms_[operand].is_known || term.kind == TermKind::Width;
    } while (skip_prefix(text, ", "));
    NX_CHECK(skip_prefix(text, ")"));
  }
  return terms_.add(term);
}

std::vector<TermId> RuleTable::commuted_forms(TermId id) {
  const Term term = terms_[id];
  std::vector<TermId> forms{id};
  for (u32 i = 0; i < term.operand_count; ++i) {
    const std::vector<TermId> choices = commuted_forms(term.operands[i]);
    const size_t count = forms.size();
    for (size_t variant = count; variant < count * choices.size(); ++variant) {
      Term changed = terms_[forms[variant % count]];
      changed.operands[i] = choices[variant / count];
      forms.push_back(terms_.add(changed));
    }
  }
  // A constant always stands second.
  if (term.kind != TermKind::Operation || !op_info(term.op).laws.commutative || terms_[term.operands[1]].is_known) {
    return forms;
  }
  for (size_t variant = 0, count = forms.size(); variant < count; ++variant) {
    Term swapped = terms_[forms[variant]];
    std::swap(swapped.operands[0], swapped.operands[1]);
    forms.push_back(terms_.add(swapped));
  }
  return forms;
}

void RuleTable::index(const Rule& rule) {
  const Term& pattern = terms_[rule.pattern];
  u8& root_number = root_of_.at(number(pattern.op));
  if (root_number == 0) {
    root_number = static_cast<u8>(roots_.size());
    roots_.emplace_back();
  }
  Root& root = roots_[root_number];
  NX_CHECK(root.rules.size() < 64);
  const u64 bit = u64{1} << root.rules.size();
  root.rules.push_back(rule);

  for (u32 i = 0; i < root.by_shape.size(); ++i) {
    const Term operand = i < pattern.operand_count ? terms_[pattern.operands[i]] : Term{.kind = TermKind::AnyValue};
    if (operand.kind == TermKind::Operation) {
      u8& shape = shape_of_.at(number(operand.op));
      if (shape == 0) shape = shape_count_++;
      root.by_shape[i].at(shape) |= bit;
    } else if (operand.kind == TermKind::AnyValue || operand.kind == TermKind::NonConstant) {
      for (u64& rules : root.by_shape[i]) rules |= bit;
      if (operand.kind == TermKind::NonConstant) root.by_shape[i][kConstantShapeNumber] &= ~bit;
    } else {
      root.by_shape[i][kConstantShapeNumber] |= bit;
    }
  }
}

const RuleTable& rule_table() {
  static const RuleTable table(false);
  return table;
}

const RuleTable& saturation_table() {
  static const RuleTable table(true);
  return table;
}

}  // namespace nx
