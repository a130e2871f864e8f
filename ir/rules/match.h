// ir/rules/match.h: tries one rule on one expression.
#pragma once

#include "ir/builder.h"
#include "ir/rules/expression.h"
#include "ir/rules/rule_table.h"

namespace nx {

class RuleMatch {
 public:
  RuleMatch(const RuleTable& table, const Body& body, TypeId result_type)
      : table_(table), body_(body), result_type_(result_type) {}

  // Binds the pattern's variables, and asks the condition.
  bool fits(const Rule& rule, const Expression& expression);
  // After a fit: gives the replacement if it is a constant or an existing value. Otherwise emits the replacement's
  // operands, leaves its outermost operation in `expression`, and gives none.
  ValueId rewrite(const Rule& rule, Builder& builder, Expression& expression) const;

  // For a caller that finds matches in a graph of its own. A variable that is bound already must get the same value.
  bool bind(const Term& variable_or_literal, ValueId value);
  bool condition_holds(const Rule& rule) const { return !rule.condition || compute(rule.condition, kBool) != 0; }
  // Emits a term of a replacement. `expected` is the type for a term whose own parts do not give it one.
  ValueId build(TermId id, TypeId expected, Builder& builder) const;

 private:
  bool matches(TermId id, ValueId value);
  TypeId type_of(TermId id) const;
  TypeId operand_type(const Term& term, TypeId type) const;
  u64 compute(TermId id, TypeId expected) const;
  ValueId build_operands(TermId id, TypeId expected, Builder& builder, Expression& expression) const;

  const RuleTable& table_;
  const Body& body_;
  TypeId result_type_;
  std::array<ValueId, kRuleVariables.size()> bound_;
};

}  // namespace nx
