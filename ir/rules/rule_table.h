// ir/rules/rule_table.h: the rules of rules.def as trees, with an index that finds those that may fit an instruction.
#pragma once

#include <array>
#include <span>
#include <string_view>
#include <vector>

#include "ir/op.h"
#include "support/id.h"

namespace nx {

using TermId = Id<struct TermTag>;

enum class TermKind : u8 {
  AnyValue,
  Constant,
  NonConstant,
  Literal,
  Minimum,
  Maximum,
  Operation,
  Width,
  Log2,
  // The rest are questions.
  IsInteger,
  IsPowerOfTwo,
  HasExactReciprocal,
};

// A variable's number is its place here.
inline constexpr std::string_view kRuleVariables = "xyzabcvw";
inline constexpr u8 kNoVariable = 0xFF;

struct Term {
  TermKind kind = TermKind::Literal;
  u8 variable = kNoVariable;  // the term itself, or the one whose type a conversion gives
  Op op = Op::None;
  u8 operand_count = 0;
  bool is_known = true;  // its value can be computed when the pattern has matched
  std::array<TermId, 3> operands;
  i64 literal = 0;

  bool is_variable() const { return kind <= TermKind::NonConstant; }
  std::span<const TermId> children() const { return {operands.data(), operand_count}; }
};

struct Rule {
  std::string_view text;  // of the pattern
  TermId pattern;
  TermId replacement;
  TermId condition;  // may be none
};

// What an operand looks like from outside: the opcode that defines it, or one of these.
inline constexpr Op kConstantShape{0xFFFF};
inline constexpr Op kOtherShape = Op::None;

class RuleTable {
 public:
  explicit RuleTable(bool with_equalities);

  const Term& operator[](TermId id) const { return terms_[id]; }
  // Those whose pattern starts with this opcode, in order. Each way to commute a pattern is a rule of its own.
  std::span<const Rule> rules_for(Op op) const { return roots_[root_of_[number(op)]].rules; }
  // One bit for each of `rules_for(op)` that may fit operands of these shapes.
  u64 candidates(Op op, Op first, Op second) const {
    const Root& root = roots_[root_of_[number(op)]];
    return root.by_shape[0][shape_number(first)] & root.by_shape[1][shape_number(second)];
  }
  // The same by one of the two.
  u64 candidates(Op op, u32 position, Op shape) const {
    return roots_[root_of_[number(op)]].by_shape[position][shape_number(shape)];
  }

 private:
  static constexpr u32 kMostOps = 512;
  static constexpr u32 kMostShapes = 40;
  static constexpr u8 kConstantShapeNumber = 1;

  struct Root {
    std::vector<Rule> rules;
    std::array<std::array<u64, kMostShapes>, 2> by_shape{};
  };

  static u32 number(Op op) { return static_cast<u32>(op); }
  u32 shape_number(Op shape) const { return shape == kConstantShape ? kConstantShapeNumber : shape_of_[number(shape)]; }

  void add(std::string_view pattern, std::string_view replacement, std::string_view condition = {});
  TermId parse(std::string_view& text);
  std::vector<TermId> commuted_forms(TermId id);
  void index(const Rule& rule);

  Pool<TermId, Term> terms_;
  std::vector<Root> roots_;  // the first is empty
  std::array<u8, kMostOps> root_of_{};
  std::array<u8, kMostOps> shape_of_{};
  u8 shape_count_ = kConstantShapeNumber + 1;
};

// Built on first use, and never changed. The second also has the equalities.
const RuleTable& rule_table();
const RuleTable& saturation_table();

}  // namespace nx
