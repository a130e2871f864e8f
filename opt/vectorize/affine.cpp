// opt/vectorize/affine.cpp: finds the values that change by a constant in each turn. All of it wraps, as they do.
#include <algorithm>

#include "ir/op_info.h"
#include "opt/vectorize/plan.h"

namespace nx::vectorize {
namespace {

// A 32-bit value that moves faster is no index, and would soon wrap.
constexpr i64 kLargestExtendedStep = 1024;

Sum sum_of_one(ValueId value) { return {{{{value, 1}}}}; }

// False if the result has too many terms.
bool add_multiple(Sum& sum, const Sum& added, u64 factor) {
  sum.constant += added.constant * factor;
  for (const Sum::Term& term : added.terms) {
    if (!term.value) break;
    auto* place = std::find_if(sum.terms.begin(), sum.terms.end(),
                               [&](const Sum::Term& known) { return !known.value || !(known.value < term.value); });
    if (place == sum.terms.end() || (place->value != term.value && sum.terms.back().value)) return false;
    if (place->value != term.value) {
      std::rotate(place, sum.terms.end() - 1, sum.terms.end());
      place->value = term.value;
    }
    place->factor += term.factor * factor;
  }
  return true;
}

// How much each operand counts, if the instruction only adds and scales them.
std::optional<std::array<u64, 2>> linear_factors(const Body& body, const Instr& instr) {
  const std::optional<i64> constant =
      instr.operand_count == 2 ? body.integer_constant(instr.inline_operands[1]) : std::nullopt;
  switch (instr.op) {
    case Op::Add: return {{1, 1}};
    case Op::Sub: return {{1, ~u64{0}}};
    case Op::Neg: return {{~u64{0}, 0}};
    case Op::Gep: return {{1, instr.aux}};
    case Op::Copy: return {{1, 0}};
    case Op::Mul:
      if (constant) return {{static_cast<u64>(*constant), 0}};
      return std::nullopt;
    case Op::Shl:
      if (constant) return {{u64{1} << (*constant & (bit_width(instr.type) - 1)), 0}};
      return std::nullopt;
    default: return std::nullopt;
  }
}

bool derive_linear(const Plan& plan, const Instr& instr, const std::array<u64, 2>& factors, ValueFacts& result) {
  u64 step = 0;
  Sum start{.constant = instr.op == Op::Gep ? static_cast<u64>(instr.imm) : 0};
  bool is_known = true;
  for (u32 i = 0; i < instr.operand_count; ++i) {
    const ValueFacts operand = plan.facts_of(instr.inline_operands[i]);
    step += static_cast<u64>(operand.step) * factors[i];
    is_known = is_known && add_multiple(start, operand.start, factors[i]);
  }
  result.step = sign_extend(step, bit_width(instr.type));
  if (is_known) result.start = start;
  return true;
}

}  // namespace

// Constant offsets are looked through, since those are what the neighbours in an array differ by.
Sum start_of(const Body& body, ValueId value) {
  if (const std::optional<i64> constant = body.integer_constant(value))
    return {.constant = static_cast<u64>(*constant)};
  const Instr* source = body.definition(value);
  if (source == nullptr) return sum_of_one(value);
  std::optional<i64> offset;
  if (source->op == Op::Gep && source->operand_count == 1) offset = source->imm;
  if (source->op == Op::Add) offset = body.integer_constant(source->inline_operands[1]);
  return offset ? Sum{sum_of_one(source->inline_operands[0]).terms, static_cast<u64>(*offset)} : sum_of_one(value);
}

bool derive_affine(const Plan& plan, const Instr& instr, ValueFacts& result) {
  result.start = sum_of_one(instr.result);
  if (const auto factors = linear_factors(plan.body, instr)) return derive_linear(plan, instr, *factors, result);
  const std::span<const ValueId> operands = plan.body.operands(instr);
  if (std::all_of(operands.begin(), operands.end(), [&](ValueId x) { return plan.is_uniform(x); })) return true;
  const i64 step = plan.step_of(operands[0]);
  if (instr.op == Op::Trunc) {
    result.step = sign_extend(static_cast<u64>(step), bit_width(instr.type));
    return true;
  }
  // The caller requires that the operand does not wrap.
  result.step = step;
  return (instr.op == Op::Sext || instr.op == Op::Zext) && plan.body.type_of(operands[0]) == kI32 &&
         std::abs(step) <= kLargestExtendedStep;
}

}  // namespace nx::vectorize
