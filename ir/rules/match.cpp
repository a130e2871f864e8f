// ir/rules/match.cpp: matches patterns, computes conditions and builds replacements. Recursion follows a rule's terms.
#include "ir/rules/match.h"

#include <bit>

#include "ir/eval/eval.h"
#include "ir/op_info.h"

namespace nx {
namespace {

bool is_resize(Op op) { return op == Op::Sext || op == Op::Zext || op == Op::Trunc; }
u32 significant_bits(TypeId type) { return type == kBool ? 1 : bit_width(type); }

u64 literal_bits(const Term& term, TypeId type) {
  if (term.kind == TermKind::Minimum) return ~(low_mask(bit_width(type)) >> 1);
  if (term.kind == TermKind::Maximum) return low_mask(bit_width(type)) >> 1;
  const u64 bits = static_cast<u64>(term.literal);
  return is_float(type) ? evaluate_scalar(Op::IToF, type, kI64, bits) : canonical_bits(type, bits);
}

// A power of two whose reciprocal is a normal number too.
bool has_exact_reciprocal(TypeId type, u64 bits) {
  const u32 fraction_bits = type == kF32 ? 23 : 52;
  const u64 largest_exponent = low_mask(bit_width(type) - 1 - fraction_bits);
  const u64 exponent = bits >> fraction_bits & largest_exponent;
  return zero_extend(bits, fraction_bits) == 0 && exponent > 0 && exponent < largest_exponent - 1;
}

}  // namespace

bool RuleMatch::fits(const Rule& rule, const Expression& expression) {
  bound_ = {};
  const Term& pattern = table_[rule.pattern];
  for (u32 i = pattern.operand_count; i-- > 0;) {
    if (!matches(pattern.operands[i], expression.operands[i])) return false;
  }
  return condition_holds(rule);
}

bool RuleMatch::matches(TermId id, ValueId value) {
  const Term& term = table_[id];
  if (term.kind != TermKind::Operation) return bind(term, value);
  const Instr* definition = body_.definition(value);
  if (definition == nullptr || definition->op != term.op) return false;
  for (u32 i = term.operand_count; i-- > 0;) {
    if (!matches(term.operands[i], body_.resolve(definition->inline_operands[i]))) return false;
  }
  return true;
}

bool RuleMatch::bind(const Term& term, ValueId value) {
  if (term.kind != TermKind::AnyValue) {
    const Value& record = body_[value];
    const bool is_number =
        (record.kind == ValueKind::ConstInt && record.type != kPtr) || record.kind == ValueKind::ConstFloat;
    if (is_number == (term.kind == TermKind::NonConstant)) return false;
    if (!term.is_variable()) return record.bits == literal_bits(term, record.type);
  }
  ValueId& bound = bound_[term.variable];
  if (!bound) bound = value;
  return bound == value;
}

// None for a term that takes the type of its place.
TypeId RuleMatch::type_of(TermId id) const {
  const Term& term = table_[id];
  if (term.variable != kNoVariable) return body_.type_of(bound_[term.variable]);
  if (term.kind >= TermKind::IsInteger) return kBool;
  if (term.kind != TermKind::Operation) return {};
  const Family family = op_info(term.op).family;
  return family == Family::Compare ? kBool : family == Family::Convert ? result_type_ : operand_type(term, {});
}

// Of the operands, a select's condition aside, given the term's own type.
TypeId RuleMatch::operand_type(const Term& term, TypeId type) const {
  for (const TermId operand : term.children().subspan(term.op == Op::Select ? 1 : 0)) {
    if (const TypeId own = type_of(operand)) return own;
  }
  const Family family = op_info(term.op).family;
  return family == Family::Compare || family == Family::Convert ? kI64 : type;
}

u64 RuleMatch::compute(TermId id, TypeId expected) const {
  const Term& term = table_[id];
  if (term.kind == TermKind::Constant) return body_[bound_[term.variable]].bits;
  if (term.operand_count == 0) return literal_bits(term, expected);
  if (term.kind == TermKind::Width) return significant_bits(type_of(term.operands[0]));

  const TypeId own = type_of(id);
  const TypeId type = own ? own : expected;
  const TypeId from = operand_type(term, type);
  const u64 a = compute(term.operands[0], from);
  if (term.kind == TermKind::Log2) return std::countr_zero(a);
  if (term.kind == TermKind::IsInteger) return is_integer(from);
  if (term.kind == TermKind::IsPowerOfTwo) return std::has_single_bit(zero_extend(a, bit_width(from)));
  if (term.kind == TermKind::HasExactReciprocal) return has_exact_reciprocal(from, a);
  if (is_resize(term.op)) return canonical_bits(type, term.op == Op::Zext ? zero_extend(a, bit_width(from)) : a);
  // Stopping early lets a condition's first half guard the types in its second.
  if (term.op == Op::And && a == 0) return 0;
  return evaluate_scalar(term.op, type, from, a, term.operand_count > 1 ? compute(term.operands[1], from) : 0);
}

ValueId RuleMatch::build_operands(TermId id, TypeId expected, Builder& builder, Expression& expression) const {
  const Term& term = table_[id];
  if (term.is_variable()) return bound_[term.variable];
  const TypeId own = type_of(id);
  const TypeId type = own ? own : expected;
  if (term.is_known) return builder.body().constant(type, compute(id, type));

  const TypeId from = operand_type(term, type);
  expression = {.op = term.op, .type = type, .operand_count = term.operand_count};
  for (u32 i = 0; i < term.operand_count; ++i) expression.operands[i] = build(term.operands[i], from, builder);
  if (is_resize(term.op) && from == type) return expression.operands[0];
  if (is_resize(term.op) && size_of(type) < size_of(from)) expression.op = Op::Trunc;
  return {};
}

ValueId RuleMatch::build(TermId id, TypeId expected, Builder& builder) const {
  Expression expression;
  const ValueId value = build_operands(id, expected, builder, expression);
  return value ? value : builder.emit(expression.spec());
}

ValueId RuleMatch::rewrite(const Rule& rule, Builder& builder, Expression& expression) const {
  return build_operands(rule.replacement, result_type_, builder, expression);
}

}  // namespace nx
