// selftest/ir/rules.cpp: every rule of rules.def, in each commuted form, keeps the value that the reference semantics
// give. Each pattern is built with random types and constants, and both sides are evaluated for many inputs: for all
// of them where there is one input of 8 bits. A rule that never fits is a failure too.
#include <bit>

#include "ir/eval/eval.h"
#include "ir/op_info.h"
#include "ir/rules/match.h"
#include "ir/verify.h"
#include "selftest/selftest.h"

namespace nx {
namespace {

class RuleTester {
 public:
  RuleTester() : module_(Target{}), builder_(module_, body_) { module_.functions.add(); }

  void test(const Rule& rule) {
    constexpr u32 kFitsWanted = 24;
    constexpr u32 kMostAttempts = 40000;
    u32 fits = 0;
    for (u32 attempt = 0; attempt < kMostAttempts && fits < kFitsWanted && (fits == 0 || attempt < kMostAttempts / 20);
         ++attempt) {
      fits += test_instance(rule) ? 1 : 0;
    }
    if (fits == 0) fail(rule, "never fits");
  }

 private:
  [[noreturn]] static void fail(const Rule& rule, std::string_view why) {
    fmt::print(stderr, "the rule for {} {}\n", rule.text, why);
    std::exit(1);
  }

  u64 random() { return std::rotr(seed_ = hash_combine(seed_, 1), 32); }

  TypeId random_type() {
    constexpr TypeId kTypes[] = {kI8, kI8, kI8, kI16, kI32, kI64, kI64, kBool, kF32, kF64, kPtr};
    return kTypes[random() % std::size(kTypes)];
  }

  // Edge cases are far more likely than they would be by chance.
  u64 random_bits(TypeId type) {
    const u64 bit = u64{1} << random() % bit_width(type);
    const u64 choices[] = {
        random() % 2, random() % 9, bit, bit - 1, -bit, bit + 1, ~u64{0}, bit_width(type) - random() % 9, random()};
    const u64 bits = choices[random() % std::size(choices)];
    return is_float(type) && random() % 4 != 0 ? evaluate_scalar(Op::IToF, type, kI64, bits)
                                               : canonical_bits(type, bits);
  }

  ValueId build_literal(const Term& term, TypeId type) {
    const u64 largest = low_mask(bit_width(type)) >> 1;
    const u64 bits = term.kind == TermKind::Minimum   ? ~largest
                     : term.kind == TermKind::Maximum ? largest
                                                      : term.literal;
    return body_.constant(type, is_float(type) ? evaluate_scalar(Op::IToF, type, kI64, bits) : bits);
  }

  // None if these types do not suit the pattern.
  ValueId build(TermId id, TypeId type) {
    const Term& term = table_[id];
    if (term.is_variable()) {
      ValueId& value = variables_[term.variable];
      if (!value)
        value = term.kind == TermKind::Constant ? body_.constant(type, random_bits(type))
                                                : body_.add_param(kEntryBlock, type);
      return body_.type_of(value) == type ? value : ValueId{};
    }
    if (term.kind != TermKind::Operation) return build_literal(term, type);
    const Family family = op_info(term.op).family;
    if (family == Family::Compare && type != kBool) return {};
    const TypeId from = family == Family::Compare || family == Family::Convert ? types_[random() % 2] : type;
    std::array<ValueId, 3> operands;
    for (u32 i = 0; i < term.operand_count; ++i) {
      operands[i] = build(term.operands[i], term.op == Op::Select && i == 0 ? kBool : from);
      if (!operands[i]) return {};
    }
    const InstrId instr = builder_.insert({term.op, type, {operands.data(), term.operand_count}});
    return instruction_flaw(module_, body_, instr).empty() ? body_[instr].result : ValueId{};
  }

  // None where a divisor is zero.
  std::optional<u64> value_of(ValueId value) const {
    const Instr* instr = body_.definition(value);
    if (instr == nullptr) return body_.is_constant(value) ? body_[value].bits : inputs_[body_[value].position];
    std::array<u64, 3> bits{};
    for (u32 i = 0; i < instr->operand_count; ++i) {
      const std::optional<u64> operand = value_of(instr->inline_operands[i]);
      if (!operand) return std::nullopt;
      bits[i] = *operand;
    }
    if (has_effect(instr->op, effects::kPartial) && bits[1] == 0) return std::nullopt;
    if (instr->op == Op::AddrOf) return bits[0];
    const TypeId from = body_.type_of(instr->inline_operands[instr->op == Op::Select ? 1 : 0]);
    return evaluate_scalar(instr->op, instr->type, from, bits[0], bits[1], bits[2]);
  }

  // The bits of a NaN that arithmetic makes are unspecified.
  static bool are_same(TypeId type, u64 a, u64 b) {
    const auto is_nan = [&](u64 bits) {
      return is_float(type) && evaluate_scalar(Op::FNe, kBool, type, bits, bits) != 0;
    };
    return a == b || (is_nan(a) && is_nan(b));
  }

  void compare(const Rule& rule, ValueId original, ValueId replacement) {
    const std::span<const ValueId> params = body_.params(kEntryBlock);
    const bool is_exhaustive = params.size() == 1 && body_.type_of(params[0]) == kI8;
    for (u32 round = 0; round < (is_exhaustive ? 256 : 48); ++round) {
      for (u32 i = 0; i < params.size(); ++i) {
        inputs_[i] = is_exhaustive ? canonical_bits(kI8, round) : random_bits(body_.type_of(params[i]));
      }
      const std::optional<u64> expected = value_of(original);
      const std::optional<u64> found = value_of(replacement);
      if (expected && (!found || !are_same(body_.type_of(original), *expected, *found))) fail(rule, "changes a value");
    }
  }

  bool test_instance(const Rule& rule) {
    body_.reset(FuncId(0));
    builder_.move_to_end(kEntryBlock);
    variables_ = {};
    types_ = {random_type(), random_type()};
    const TypeId type =
        op_info(table_[rule.pattern].op).family == Family::Compare || random() % 8 == 0 ? kBool : random_type();
    const ValueId original = build(rule.pattern, type);
    RuleMatch match(table_, body_, type);
    if (!original || !match.fits(rule, expression_of(body_, *body_.definition(original)))) return false;
    const ValueId replacement = match.build(rule.replacement, type, builder_);
    if (body_.type_of(replacement) != type) fail(rule, "changes the type");
    for (const InstrId id : body_.instrs_in(kEntryBlock)) {
      if (!instruction_flaw(module_, body_, id).empty()) fail(rule, "builds an invalid instruction");
    }
    compare(rule, original, replacement);
    return true;
  }

  const RuleTable& table_ = saturation_table();
  Module module_;
  Body body_;
  Builder builder_;
  std::array<ValueId, kRuleVariables.size()> variables_;
  std::array<u64, kRuleVariables.size()> inputs_{};
  std::array<TypeId, 2> types_;
  u64 seed_ = 1;
};

}  // namespace
}  // namespace nx

int main() {
  nx::RuleTester tester;
  for (const nx::Op op : nx::all_ops()) {
    for (const nx::Rule& rule : nx::saturation_table().rules_for(op)) tester.test(rule);
  }
}
