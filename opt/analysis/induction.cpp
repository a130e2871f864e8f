// opt/analysis/induction.cpp: follows definitions back to the header's parameters, to a fixed depth.
// All arithmetic wraps, so only `turn_count` has to think about overflow.
#include "opt/analysis/induction.h"

#include "ir/comparisons.h"
#include "opt/edit/edges.h"

namespace nx {
namespace {

TypeId step_type(TypeId type) { return type == kPtr ? kI64 : type; }

bool is_signed_relation(Op op) { return op == Op::LtS || op == Op::LeS || op == Op::GtS || op == Op::GeS; }

}  // namespace

Induction::Induction(PassContext& context, LoopId id)
    : body_(context.body),
      loops_(context.loops()),
      dominators_(context.dominators()),
      id_(id),
      builder_(context.builder()) {}

Builder& Induction::before_loop() {
  builder_.move_before(body_.terminator(loop().entering));
  return builder_;
}

const Instr* Induction::stepping_of(ValueId param) const {
  if (body_[param].block != loop().header) return nullptr;
  const Instr* next = body_.definition(argument_from(body_, loop().latch, param));
  if (next == nullptr || (next->op != Op::Add && next->op != Op::Sub && next->op != Op::Gep)) return nullptr;
  const ValueId first = body_.resolve(next->inline_operands[0]);
  if (next->operand_count == 1) return first == param ? next : nullptr;
  const ValueId second = body_.resolve(next->inline_operands[1]);
  return (first == param && is_invariant(second)) || (next->op == Op::Add && second == param && is_invariant(first))
             ? next
             : nullptr;
}

std::optional<i64> Induction::constant_step(ValueId param) const {
  const Instr* next = stepping_of(param);
  if (next == nullptr || next->op == Op::Sub) return std::nullopt;
  if (next->op == Op::Gep) return next->operand_count == 1 ? std::optional(next->imm) : std::nullopt;
  return body_.integer_constant(body_.resolve(next->inline_operands[1]));
}

bool Induction::evolves(ValueId value, u32 depth) const {
  value = body_.resolve(value);
  if (!is_integer(body_.type_of(value)) && body_.type_of(value) != kPtr) return false;
  if (is_invariant(value)) return true;
  const Instr* instr = body_.definition(value);
  if (instr == nullptr) return stepping_of(value) != nullptr;
  if (depth == kDeepest) return false;
  const auto operand_evolves = [&](u32 position) { return evolves(instr->inline_operands[position], depth + 1); };
  const auto is_fixed = [&](u32 position) { return is_invariant(body_.resolve(instr->inline_operands[position])); };
  switch (instr->op) {
    case Op::Add:
    case Op::Sub:
    case Op::Gep: return operand_evolves(0) && (instr->operand_count == 1 || operand_evolves(1));
    case Op::Neg:
    case Op::Not:
    case Op::Trunc: return operand_evolves(0);
    case Op::Shl: return is_fixed(1) && operand_evolves(0);
    case Op::Mul: return is_fixed(1) ? operand_evolves(0) : is_fixed(0) && operand_evolves(1);
    default: return false;
  }
}

Evolution Induction::evolution(ValueId value) {
  value = body_.resolve(value);
  if (!evolves(value)) return {};
  if (is_invariant(value)) return {value, body_.constant(step_type(body_.type_of(value)), 0)};
  const Instr* instr = body_.definition(value);
  return instr == nullptr ? evolution_of_param(value) : evolution_of_instr(Instr(*instr));
}

Evolution Induction::evolution_of_param(ValueId param) {
  const ValueId start = argument_from(body_, loop().entering, param);
  if (const std::optional<i64> step = constant_step(param))
    return {start, body_.constant(step_type(body_.type_of(param)), *step)};
  const Instr next = *stepping_of(param);
  const ValueId amount = body_.resolve(next.inline_operands[body_.resolve(next.inline_operands[0]) == param ? 1 : 0]);
  Builder& code = before_loop();
  if (next.op != Op::Gep) return {start, next.op == Op::Sub ? code.unary(Op::Neg, amount) : amount};
  return {start, code.binary(Op::Add, code.binary(Op::Mul, amount, code.constant(kI64, next.aux)),
                             code.constant(kI64, next.imm))};
}

Evolution Induction::evolution_of_instr(const Instr& instr) {
  const Evolution a = evolution(instr.inline_operands[0]);
  const Evolution b = instr.operand_count > 1 ? evolution(instr.inline_operands[1]) : Evolution{};
  Builder& code = before_loop();
  const std::array starts{a.start, b.start};
  const ValueId start = code.emit({instr.op, instr.type, {starts.data(), instr.operand_count}, instr.imm, instr.aux});
  switch (instr.op) {
    case Op::Gep:
      return {start,
              b ? code.binary(Op::Add, a.step, code.binary(Op::Mul, b.step, code.constant(kI64, instr.aux))) : a.step};
    case Op::Neg:
    case Op::Not: return {start, code.unary(Op::Neg, a.step)};
    case Op::Trunc: return {start, code.resize(a.step, instr.type, false)};
    case Op::Shl: return {start, code.binary(Op::Shl, a.step, b.start)};
    case Op::Mul:
      return {start, is_invariant(body_.resolve(instr.inline_operands[1])) ? code.binary(Op::Mul, a.step, b.start)
                                                                           : code.binary(Op::Mul, b.step, a.start)};
    default: return {start, code.binary(instr.op, a.step, b.step)};
  }
}

ValueId Induction::value_after(Builder& builder, Evolution evolution, ValueId turn) const {
  const TypeId type = body_.type_of(evolution.start);
  const ValueId distance = builder.binary(Op::Mul, builder.resize(turn, step_type(type), false), evolution.step);
  return type == kPtr ? builder.element(evolution.start, distance, 1)
                      : builder.binary(Op::Add, evolution.start, distance);
}

u32 Induction::exit_count() const {
  u32 count = 0;
  for (const BlockId block : blocks()) {
    for (const BlockId successor : body_.successors(block)) count += loops_.contains(id_, successor) ? 0 : 1;
  }
  return count;
}

std::optional<CountedExit> Induction::exit_at(BlockId block) const {
  if (!ends_in(body_, block, Op::BrCond) || loops_.loop_of(block) != id_) return std::nullopt;
  const bool stays_if_true = loops_.contains(id_, body_.successors(block)[0]);
  const BlockId outside = body_.successors(block)[stays_if_true ? 1 : 0];
  const Instr* test = body_.definition(body_.resolve(body_.operand(body_.terminator(block), 0)));
  if (loops_.contains(id_, outside) || test == nullptr || !is_integer_comparison(test->op)) return std::nullopt;
  CountedExit exit{block, outside, body_.resolve(test->inline_operands[0]),
                   stays_if_true ? test->op : negated_comparison(test->op), body_.resolve(test->inline_operands[1])};
  if (is_invariant(exit.counter)) {
    std::swap(exit.counter, exit.limit);
    exit.relation = swapped_comparison(exit.relation);
  }
  if (!is_integer(body_.type_of(exit.counter)) || !is_invariant(exit.limit) || !evolves(exit.counter))
    return std::nullopt;
  return exit;
}

std::optional<CountedExit> Induction::counted_exit() const {
  for (BlockId block = loop().latch; block != loop().entering; block = dominators_.parent(block)) {
    if (const std::optional<CountedExit> exit = exit_at(block)) return exit;
  }
  return std::nullopt;
}

std::optional<TurnCount> Induction::turn_count(const CountedExit& exit) {
  const Evolution counter = evolution(exit.counter);
  const i64 step = body_.integer_constant(counter.step).value_or(0);
  const TypeId type = body_.type_of(exit.counter);
  if (step == 0 || !fits_signed(step, std::min(32U, bit_width(type) - 1))) return std::nullopt;
  Builder& code = before_loop();
  const bool rises = step > 0;
  const ValueId distance =
      rises ? code.binary(Op::Sub, exit.limit, counter.start) : code.binary(Op::Sub, counter.start, exit.limit);
  const i64 stride = rises ? step : -step;
  if (exit.relation == Op::Ne && stride == 1)
    return TurnCount{code.resize(distance, kI64, false), code.constant(kBool, 1)};

  const Op relation = rises ? exit.relation : swapped_comparison(exit.relation);
  const bool is_strict = relation == Op::LtS || relation == Op::LtU;
  if (!is_strict && relation != Op::LeS && relation != Op::LeU) return std::nullopt;
  const ValueId span = code.binary(Op::Sub, distance, code.constant(type, is_strict ? 1 : 0));
  const ValueId passes =
      code.binary(Op::Add, code.binary(Op::DivU, span, code.constant(type, stride)), code.constant(type, 1));
  const ValueId turns =
      code.select(code.compare(exit.relation, counter.start, exit.limit), passes, code.constant(type, 0));

  // The first value past the limit must not wrap.
  const bool is_signed = is_signed_relation(relation);
  const u64 top = low_mask(bit_width(type)) >> (is_signed ? 1 : 0);
  const u64 overshoot = stride - (is_strict ? 1 : 0);
  const ValueId last_safe = body_.constant(type, rises ? top - overshoot : ~top + overshoot);
  const Op within = is_signed ? Op::LeS : Op::LeU;
  return TurnCount{code.resize(turns, kI64, false),
                   code.compare(rises ? within : swapped_comparison(within), exit.limit, last_safe)};
}

}  // namespace nx
