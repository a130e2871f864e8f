// opt/vectorize/profit.cpp: finds the values that must become vectors, the number of lanes, and whether it pays.
#include <algorithm>
#include <bit>

#include "ir/op_info.h"
#include "ir/target/vector_costs.h"
#include "opt/vectorize/plan.h"

namespace nx::vectorize {
namespace {

constexpr u32 kCountingCost = 2;
constexpr u32 kBranchCost = 3;  // a share of what a wrong prediction costs
// What is left over after a vector loop with more lanes gets a second one.
constexpr u32 kMostLanesWithoutTail = 8;
constexpr u64 kLargestSmallArray = 32;  // in elements

void need(Plan& plan, ValueId value) {
  if (plan.is_inside(value)) plan[value].is_needed = true;
}

bool is_inner_branch(const Plan& plan, BlockId block) {
  const std::span<const BlockId> targets = plan.body.successors(block);
  return targets.size() == 2 && plan.loops.contains(plan.loop, targets[0]) &&
         plan.loops.contains(plan.loop, targets[1]);
}

// Whether it extends a number that fits `i16`.
bool extends_short(const Body& body, ValueId value) {
  const Instr* source = body.definition(value);
  if (source == nullptr || (source->op != Op::Sext && source->op != Op::Zext)) return false;
  const TypeId from = body.type_of(source->inline_operands[0]);
  return from == kI8 || (from == kI16 && source->op == Op::Sext);
}

void find_factors(const Plan& plan, Reduction& reduction) {
  const Body& body = plan.body;
  const Instr* sum = body.definition(reduction.next);
  if (sum == nullptr || sum->op != Op::Add || sum->type != kI32) return;
  const u32 running = sum->inline_operands[0] == reduction.param ? 0 : 1;
  const Operation pairs{Op::VDotPairs, vector_type(kI32, 16), vector_type(kI16, 16)};
  if (sum->inline_operands[running] != reduction.param ||
      !legality_of(plan.target.arch).is_native(plan.target.features, pairs))
    return;
  const ValueId term = sum->inline_operands[1 - running];
  const Instr* product = body.definition(term);
  if (extends_short(body, term)) reduction.factors = {term};
  if (product == nullptr || product->op != Op::Mul) return;
  const std::array factors{product->inline_operands[0], product->inline_operands[1]};
  if (extends_short(body, factors[0]) && extends_short(body, factors[1])) reduction.factors = factors;
}

void need_operands(Plan& plan, ValueId value) {
  const Body& body = plan.body;
  if (plan.is_summed_in_pairs(value)) {
    for (const ValueId factor : plan.reductions[plan[value].reduction].factors) {
      if (factor) need(plan, body.definition(factor)->inline_operands[0]);
    }
  } else if (const Instr* instr = body.definition(value)) {
    if (instr->op == Op::Load) return;
    for (const ValueId operand : body.operands(*instr)) need(plan, operand);
  } else if (body[value].block != plan.loops[plan.loop].header) {
    for (const BlockId source : body.predecessors(body[value].block)) need(plan, plan.argument(source, value));
  }
}

void mark_needed(Plan& plan) {
  const Body& body = plan.body;
  for (const Access& access : plan.accesses) {
    if (access.is_store) need(plan, body.operand(access.instr, 1));
  }
  for (Reduction& reduction : plan.reductions) {
    find_factors(plan, reduction);
    need(plan, reduction.next);
  }
  for (const BlockId block : plan.loops.blocks(plan.loop)) {
    if (is_inner_branch(plan, block)) need(plan, body.operand(body.terminator(block), 0));
  }
  for (u32 place = plan.values.size(); place-- > 0;) {
    const ValueId value = plan.values[place];
    if (plan[value].is_needed && plan[value].shape != Shape::Affine) need_operands(plan, value);
  }
}

bool has_constant_second(const Body& body, const Instr& instr) {
  return instr.operand_count == 2 && body.integer_constant(instr.inline_operands[1]).value_or(0) != 0;
}

// None if the instruction has no vector form.
std::optional<u32> widened_cost(const Plan& plan, const Instr& instr) {
  const Body& body = plan.body;
  const auto vector_of = [&](TypeId type) { return vector_for(type == kBool ? kI8 : type, plan.lanes); };
  const TypeId result = vector_of(instr.type);
  const TypeId operand =
      instr.op == Op::Load || instr.op == Op::Select ? instr.type : body.type_of(instr.inline_operands[0]);
  if (instr.type == kPtr || operand == kPtr) return std::nullopt;
  const bool has_constant = has_constant_second(body, instr);
  const auto cost = [&](Op op) { return vector_cost(plan.target, {op, result, vector_of(operand)}, has_constant); };
  const auto shift_cost = [&](Op one_count) {
    return cost(plan.is_uniform(instr.inline_operands[1]) ? one_count : vector_op_for(op_info(one_count).lane_op));
  };
  switch (instr.op) {
    case Op::Load: return cost(Op::Load) + (plan.step_of(instr.inline_operands[0]) < 0 ? cost(Op::VShuffle) : 0);
    case Op::Copy:
    case Op::Bitcast: return 0;
    case Op::Select: return 2 * cost(Op::VSelect);
    case Op::Shl: return shift_cost(Op::VShl);
    case Op::ShrS: return shift_cost(Op::VShrS);
    case Op::ShrU: return shift_cost(Op::VShrU);
    case Op::Rotl:
    case Op::Rotr: return 3 * shift_cost(Op::VShl);
    case Op::DivS:
    case Op::DivU:
    case Op::RemS:
    case Op::RemU:
      // Other divisors may be zero in lanes that are not used.
      if (!has_constant) return std::nullopt;
      if (std::has_single_bit(body[instr.inline_operands[1]].bits))
        return 3 * cost(Op::VAdd) + cost(instr.op == Op::DivS ? Op::VShrS : Op::VShrU);
      if (instr.type == kI64) return std::nullopt;
      return cost(Op::VDiv) + (instr.op == Op::RemS || instr.op == Op::RemU ? cost(Op::VMul) : 0);
    default: break;
  }
  const Op op = vector_op_for(as_less_than(instr.op));
  return op == Op::None ? std::nullopt : std::optional(cost(op));
}

u32 registers_for(const Plan& plan, u32 lane_bytes) {
  return std::max(1U, plan.lanes * lane_bytes / vector_register_bytes(plan.target));
}

// Of a value that is needed as a vector.
std::optional<u32> cost_of_value(const Plan& plan, ValueId value) {
  const Body& body = plan.body;
  const TypeId type = body.type_of(value);
  const Instr* instr = body.definition(value);
  const Shape shape = plan.shape_of(value);
  if (type == kPtr) return std::nullopt;
  if (plan.is_uniform(value) || (shape == Shape::Reduction && body[value].block == plan.loops[plan.loop].header))
    return 0;
  if (plan.is_summed_in_pairs(value)) return 4 * registers_for(plan, 2);
  if (shape == Shape::Reduction && is_float(type)) return 2 * plan.lanes;
  if (instr == nullptr || shape == Shape::Affine) return registers_for(plan, size_of(type));
  return widened_cost(plan, *instr);
}

// Of the widest lanes that making the value takes.
u32 lane_bytes_for(const Plan& plan, ValueId value) {
  if (plan.is_summed_in_pairs(value)) return 2;
  const Instr* instr = plan.body.definition(value);
  const bool has_vector_operand = instr != nullptr && instr->op != Op::Load && plan.shape_of(value) != Shape::Affine;
  const u32 own = size_of(plan.body.type_of(value));
  return has_vector_operand ? std::max(own, size_of(plan.body.type_of(instr->inline_operands[0]))) : own;
}

// Of one turn of the vector loop.
std::optional<u32> vector_loop_cost(Plan& plan) {
  const Body& body = plan.body;
  u32 total = kCountingCost;
  for (const ValueId value : plan.values) {
    const std::optional<u32> cost = plan[value].is_needed ? cost_of_value(plan, value) : 0;
    if (!cost) return std::nullopt;
    total += *cost;
  }
  for (const Access& access : plan.accesses) {
    if (!access.is_store) continue;
    if (body.type_of(body.operand(access.instr, 1)) == kPtr) return std::nullopt;
    total += registers_for(plan, access.size) * (access.step < 0 ? 3 : 1);
  }
  return total;
}

// Of one turn. A block that some turns skip counts half.
u32 scalar_loop_cost(const Plan& plan) {
  u32 doubled = 0;
  for (const BlockId block : plan.loops.blocks(plan.loop)) {
    u32 cost = is_inner_branch(plan, block) ? kBranchCost : 0;
    for (const InstrId id : plan.body.instrs_in(block)) {
      const Instr& instr = plan.body[id];
      // Those two are one with their comparison.
      if (instr.op != Op::Check && instr.op != Op::BrCond)
        cost += scalar_cost(instr.op, has_constant_second(plan.body, instr));
    }
    doubled += plan.runs_every_turn(block) ? 2 * cost : cost;
  }
  return doubled / 2;
}

// Whether the access walks through a stack slot that has room for only a few turns.
bool walks_small_slot(const Body& body, const Access& access) {
  return std::any_of(access.address.terms.begin(), access.address.terms.end(), [&](const Sum::Term& term) {
    const Instr* slot = term.value ? body.definition(term.value) : nullptr;
    return slot != nullptr && slot->op == Op::Alloca && access.step != 0 &&
           static_cast<u64>(slot->imm) <= kLargestSmallArray * access.size;
  });
}

// An estimate, for the choice of lanes only: the guards count again.
void estimate_turns(Plan& plan) {
  std::optional<u64> room;
  for (u32 place = 0; place < plan.requirements.size(); ++place) {
    const Requirement& requirement = plan.requirements[place];
    if (!requirement.b) continue;
    const ValueFacts a = plan.facts_of(requirement.a);
    const ValueFacts b = plan.facts_of(requirement.b);
    const auto closing = static_cast<i64>(static_cast<u64>(a.step) - static_cast<u64>(b.step));
    if (a.start.terms != b.start.terms || closing <= 0) continue;
    const u64 gap = b.start.constant - a.start.constant - (requirement.kind == Requirement::Kind::AtMost ? 0 : 1);
    const bool is_final = plan.final_test && plan.final_test->requirement == place;
    const u64 turns = gap / static_cast<u64>(closing) + (is_final ? 2 : 1);
    std::optional<u64>& limit = requirement.is_check ? room : plan.turns;
    limit = std::min(turns, limit.value_or(turns));
  }
  // A loop over some part of a small array mostly stops well before its end.
  const auto is_small = [&](const Access& access) { return walks_small_slot(plan.body, access); };
  const bool has_little_room =
      (room && *room <= kLargestSmallArray) || std::any_of(plan.accesses.begin(), plan.accesses.end(), is_small);
  if (!plan.turns && has_little_room) plan.turns = 1;
}

}  // namespace

bool choose_lanes(Plan& plan) {
  mark_needed(plan);
  u32 widest = 0;
  for (const ValueId value : plan.values) {
    if (plan[value].is_needed) widest = std::max(widest, lane_bytes_for(plan, value));
  }
  for (const Access& access : plan.accesses) widest = std::max(widest, access.is_store ? access.size : 0);
  if (widest == 0) return plan.refuse("it has no work for vectors");
  plan.lanes = preferred_loop_bytes(plan.target) / widest;
  estimate_turns(plan);
  if (plan.turns && *plan.turns < plan.lanes) plan.lanes = std::bit_floor(static_cast<u32>(*plan.turns));
  return plan.lanes >= kFewestLanes || plan.refuse("it has too few iterations");
}

bool is_profitable(Plan& plan) {
  const std::optional<u32> vector_turn = vector_loop_cost(plan);
  if (!vector_turn) return plan.refuse("an operation has no vector form");
  const bool has_float_chain =
      std::any_of(plan.reductions.begin(), plan.reductions.end(),
                  [&](const Reduction& reduction) { return is_float(plan.body.type_of(reduction.param)); });
  const u32 least = has_float_chain ? kFloatLatencyCost * plan.lanes : 0;
  // The estimates are rough, and the guards and the rest are not free.
  if (4 * std::max(*vector_turn, least) > 3 * std::max(scalar_loop_cost(plan) * plan.lanes, least)) {
    return plan.refuse(*vector_turn <= least ? "floats must be summed in order" : "vectors would be no faster");
  }
  const u32 tail = plan.lanes / 4;
  const bool may_leave_some = plan.turns.value_or(tail) % plan.lanes >= tail;
  plan.tail_lanes = plan.lanes > kMostLanesWithoutTail && may_leave_some ? tail : 0;
  return true;
}

}  // namespace nx::vectorize
