// opt/analysis/prover.cpp: a bounded search for a chain of inequalities, with induction over block parameters.
// Each step through an addition first shows that it cannot wrap the wrong way.
// After Bodik, Gupta and Sarkar, "ABCD: Eliminating Array Bounds Checks on Demand".
#include "opt/analysis/prover.h"

#include "ir/comparisons.h"
#include "opt/edit/edges.h"

namespace nx {
namespace {

constexpr u32 kLongestChain = 8;

}  // namespace

Prover::Prover(PassContext& context, Ranges& ranges)
    : body_(context.body),
      dominators_(context.dominators()),
      ranges_(ranges),
      facts_(ranges.facts()),
      assumed_(context.scratch) {}

bool Prover::proves(ValueId a, Op relation, ValueId b, Point point, u32 fuel) {
  fuel_ = fuel;
  switch (relation) {
    case Op::LtS: return holds({a, b, -1, point});
    case Op::LeS: return holds({a, b, 0, point});
    case Op::LtU: return proves_unsigned({a, b, -1, point}, false);
    case Op::LeU: return proves_unsigned({a, b, 0, point}, false);
    case Op::Eq: return holds({a, b, 0, point}) && holds({b, a, 0, point});
    case Op::Ne: return proves_unequal(a, b, point, fuel > 0 ? 1 : 0);
    default: return proves(b, swapped_comparison(relation), a, point, fuel);
  }
}

bool Prover::proves_in_bounds(ValueId a, Op relation, ValueId b, Point point, u32 fuel) {
  if (relation != Op::LtU && relation != Op::LeU) return proves(a, relation, b, point, fuel);
  fuel_ = fuel;
  const bool is_length = body_.type_of(b) == kI64;
  ranges_.assume_length(is_length && relation == Op::LtU ? b : ValueId{});
  const bool is_proved = proves_unsigned({a, b, relation == Op::LtU ? -1 : 0, point}, is_length);
  ranges_.assume_length({});
  return is_proved;
}

bool Prover::proves_unsigned(Goal goal, bool b_is_length) {
  FactId id = facts_.innermost(goal.a, goal.point);
  for (u32 count = 0; id && count < Ranges::kMostFacts; id = facts_[id].outer, ++count) {
    const Fact& fact = facts_[id];
    if (fact.shift != 0 || fact.other != goal.b) continue;
    if (fact.relation == Op::LtU || (fact.relation == Op::LeU && goal.slack == 0)) return true;
  }
  const ValueId zero = body_.constant(body_.type_of(goal.a), 0);
  if (b_is_length && goal.a == zero && goal.slack == 0) return true;
  return holds(goal) && holds({zero, goal.a, 0, goal.point});
}

bool Prover::proves_unequal(ValueId a, ValueId b, Point point, u32 depth) {
  FactId id = facts_.innermost(a, point);
  for (u32 count = 0; id && count < Ranges::kMostFacts; id = facts_[id].outer, ++count) {
    if (facts_[id].relation == Op::Ne && facts_[id].shift == 0 && facts_[id].other == b) return true;
  }
  if (holds({b, a, -1, point}) || holds({a, b, -1, point})) return true;
  const BlockId block = body_[a].block;
  if (depth == 0 || !block || body_.predecessors(block).size() != 2 || !body_.is_constant(b)) return false;
  const auto holds_from = [&](BlockId from) {
    return proves_unequal(argument_from(body_, from, a), b, facts_.end_of(from), depth - 1);
  };
  return holds_from(body_.predecessors(block)[0]) && holds_from(body_.predecessors(block)[1]);
}

// A rotated loop tests what enters it, so its counter has no fact of its own. The limit of that test may lead further.
bool Prover::follows_from_loop_limit(const Goal& goal) {
  const BlockId header = body_[goal.a].block;
  if (!header || body_.predecessors(header).size() != 2) return false;
  for (const BlockId from : body_.predecessors(header)) {
    const FactId id = facts_.innermost(argument_from(body_, from, goal.a), facts_.end_of(from));
    if (!id || !dominators_.dominates(header, from) || facts_[id].relation != Op::LtS) continue;
    const ValueId limit = facts_[id].other;
    const BlockId home = body_.defining_block(limit);
    if (limit == goal.b || !home || dominators_.dominates(header, home)) continue;
    return holds_with(goal, limit, goal.b, 1) && follows_by_induction({goal.a, limit, -1, goal.point, goal.depth});
  }
  return false;
}

bool Prover::holds(const Goal& goal) {
  if (goal.a == goal.b) return goal.slack >= 0;
  const u32 depth = goal.depth == 0 ? 2 : 1;
  const Interval a = ranges_.at(goal.a, goal.point, depth);
  const Interval b = ranges_.at(goal.b, goal.point, depth);
  if (a.high <= i128{b.low} + goal.slack) return true;
  if (a.low > i128{b.high} + goal.slack) return false;
  for (const Goal& assumption : assumed_) {
    if (assumption.a == goal.a && assumption.b == goal.b && assumption.slack <= goal.slack) return true;
  }
  if (fuel_ == 0 || goal.depth == kLongestChain) return false;
  --fuel_;
  return follows_from_facts(goal, a, b) || follows_from_lesser(goal) || follows_from_greater(goal) ||
         follows_from_loop_limit(goal) || follows_by_induction(goal);
}

bool Prover::holds_with(const Goal& goal, ValueId a, ValueId b, i128 added_slack) {
  const i128 slack = goal.slack + added_slack;
  if (slack < INT32_MIN) return false;
  return holds({a, b, static_cast<i64>(std::min<i128>(slack, INT32_MAX)), goal.point, goal.depth + 1});
}

// Facts that name the other side directly go first, since the search may run out.
bool Prover::follows_from_facts(const Goal& goal, Interval a, Interval b) {
  for (const bool is_direct : {true, false}) {
    FactId id = facts_.innermost(goal.a, goal.point);
    for (u32 count = 0; id && count < Ranges::kMostFacts; id = facts_[id].outer, ++count) {
      const Fact& fact = facts_[id];
      if ((fact.other == goal.b) != is_direct || body_.is_constant(fact.other)) continue;
      if (is_direct && fact.relation == Op::Ne && fact.shift == 0 && goal.slack == -1)
        return holds_with(goal, goal.a, goal.b, 1);
      const std::optional<i64> offset = ranges_.bounds_from(fact, a, interval(fact.other, goal)).upper_offset;
      if (offset && holds_with(goal, fact.other, goal.b, -i128{*offset})) return true;
    }
  }
  // A lower bound of `b` helps only where no upper bound of `a` can lead to it.
  if (!body_.is_constant(goal.a)) return false;
  FactId id = facts_.innermost(goal.b, goal.point);
  for (u32 count = 0; id && count < Ranges::kMostFacts; id = facts_[id].outer, ++count) {
    const Fact& fact = facts_[id];
    if (body_.is_constant(fact.other)) continue;
    const std::optional<i64> offset = ranges_.bounds_from(fact, b, interval(fact.other, goal)).lower_offset;
    if (offset && holds_with(goal, goal.a, fact.other, *offset)) return true;
  }
  return false;
}

// `a` is `x + y`.
bool Prover::follows_from_sum(const Goal& goal, ValueId x, ValueId y) {
  const Interval addend = interval(y, goal);
  const bool may_wrap_upward = i128{interval(x, goal).low} + addend.low < full_interval(body_.type_of(x)).low;
  if (may_wrap_upward) return false;
  if (fits_signed(addend.high, 32) && holds_with(goal, x, goal.b, -i128{addend.high})) return true;

  // An addend that is bounded by the room left, `limit - x`, keeps the sum within that limit.
  FactId id = facts_.innermost(y, goal.point);
  for (u32 count = 0; id && count < Ranges::kMostFacts; id = facts_[id].outer, ++count) {
    const Fact& fact = facts_[id];
    const Instr* room = body_.definition(fact.other);
    if (room != nullptr && room->op == Op::MinS) room = body_.definition(room->inline_operands[0]);
    if (room == nullptr || room->op != Op::Sub || room->inline_operands[1] != x) continue;
    const ValueId limit = room->inline_operands[0];
    if (i128{interval(limit, goal).low} - interval(x, goal).high < full_interval(body_.type_of(x)).low) continue;
    const std::optional<i64> offset = ranges_.bounds_from(fact, addend, ranges_.of(fact.other)).upper_offset;
    if (offset && holds_with(goal, limit, goal.b, -i128{*offset})) return true;
  }
  return false;
}

bool Prover::follows_from_lesser(const Goal& goal) {
  const Instr* definition = body_.definition(goal.a);
  if (definition == nullptr || (!has_interval_rule(definition->op) && definition->op != Op::Select)) return false;
  const ValueId x = definition->inline_operands[0];
  const ValueId y = definition->inline_operands[1];
  const auto bounded_by = [&](ValueId value, i128 offset = 0) { return holds_with(goal, value, goal.b, -offset); };
  const auto is_natural = [&](ValueId value) { return interval(value, goal).is_natural(); };
  switch (definition->op) {
    case Op::Add: return follows_from_sum(goal, x, y) || (!body_.is_constant(y) && follows_from_sum(goal, y, x));
    case Op::Sub:
      return i128{interval(x, goal).low} - interval(y, goal).high >= full_interval(definition->type).low &&
             bounded_by(x, -i128{interval(y, goal).low});
    case Op::And:
    case Op::MinU: return (is_natural(y) && bounded_by(y)) || (is_natural(x) && bounded_by(x));
    case Op::MinS: return bounded_by(x) || bounded_by(y);
    case Op::MaxS: return bounded_by(x) && bounded_by(y);
    case Op::Select: return bounded_by(y) && bounded_by(definition->inline_operands[2]);
    case Op::RemS:
    case Op::RemU: return is_natural(y) && bounded_by(y, -1);
    case Op::ShrS:
    case Op::ShrU:
    case Op::DivS:
    case Op::DivU: {
      const Interval by = interval(y, goal);
      const bool is_shift = definition->op == Op::ShrS || definition->op == Op::ShrU;
      const bool shrinks =
          interval(x, goal).low > 0 && (is_shift ? by.low > 0 && by.high < bit_width(definition->type) : by.low > 1);
      return is_natural(x) && by.is_natural() && bounded_by(x, shrinks ? -1 : 0);
    }
    case Op::Sext: return bounded_by(x);
    case Op::Zext:
    case Op::Trunc: return body_.type_of(x) != kBool && is_natural(x) && bounded_by(x);
    default: return false;
  }
}

bool Prover::follows_from_greater(const Goal& goal) {
  const Instr* definition = body_.definition(goal.b);
  if (definition == nullptr || !has_interval_rule(definition->op)) return false;
  const ValueId x = definition->inline_operands[0];
  const ValueId y = definition->inline_operands[1];
  const auto reaches = [&](ValueId value, i128 offset = 0) { return holds_with(goal, goal.a, value, offset); };
  const Interval full = full_interval(definition->type);
  switch (definition->op) {
    case Op::Add: {
      // A sum that wrapped at the top is negative.
      const bool may_wrap =
          i128{interval(x, goal).high} + interval(y, goal).high > full.high && !interval(goal.b, goal).is_natural();
      return !may_wrap && reaches(x, interval(y, goal).low);
    }
    case Op::Sub: {
      // c <= x - y is y <= x - c.
      const std::optional<i64> constant = body_.integer_constant(goal.a);
      return constant && i128{interval(x, goal).high} - interval(y, goal).low <= full.high &&
             holds_with(goal, y, x, -i128{*constant});
    }
    case Op::MinS: return reaches(x) && reaches(y);
    case Op::MaxS: return reaches(x) || reaches(y);
    case Op::Sext: return reaches(x);
    case Op::Zext: return body_.type_of(x) != kBool && reaches(x);
    case Op::Trunc: return full.holds(interval(x, goal)) && reaches(x);
    default: return false;
  }
}

// It holds for a parameter if it holds for each argument; on a back edge, the iteration before may be assumed.
bool Prover::follows_by_induction(const Goal& goal) {
  const auto param_block = [&](ValueId value) {
    return body_[value].kind == ValueKind::Param ? body_[value].block : BlockId{};
  };
  const auto is_fixed_at = [&](ValueId value, BlockId block) {
    const BlockId home = body_.defining_block(value);
    return !home || param_block(value) == block || (home != block && dominators_.dominates(home, block));
  };
  BlockId block = param_block(goal.a);
  if (!block || !is_fixed_at(goal.b, block)) block = param_block(goal.b);
  if (!block || block == kEntryBlock || !is_fixed_at(goal.a, block) || !is_fixed_at(goal.b, block)) return false;
  const auto is_same = [&](const Goal& assumption) { return assumption.a == goal.a && assumption.b == goal.b; };
  if (std::any_of(assumed_.begin(), assumed_.end(), is_same) || body_.predecessors(block).size() > fuel_ + 2)
    return false;

  assumed_.push_back(goal);
  const std::span<const BlockId> predecessors = body_.predecessors(block);
  const bool holds_for_all = std::all_of(predecessors.begin(), predecessors.end(), [&](BlockId from) {
    const auto incoming = [&](ValueId value) {
      return param_block(value) == block ? argument_from(body_, from, value) : value;
    };
    return holds({incoming(goal.a), incoming(goal.b), goal.slack, facts_.end_of(from), goal.depth + 1});
  });
  assumed_.pop_back();
  return holds_for_all;
}

}  // namespace nx
