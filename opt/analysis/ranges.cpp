// opt/analysis/ranges.cpp: finds each value's interval where it is defined, in one walk. For a loop's parameter it
// guesses an interval and checks that one iteration stays inside. Cost: linear; a question takes bounded time.
#include "opt/analysis/ranges.h"

#include "opt/edit/edges.h"

namespace nx {
namespace {

constexpr u32 kIntervalFuel = 48;
constexpr u32 kLatchDepth = 4;

// An i64 that moves by small steps cannot cover this distance in 2^55 additions, which take months.
constexpr i64 kLargestSmallStep = 64;
constexpr i64 kFarthestCount = i64{1} << 61;

bool is_unsigned_relation(Op op) { return op == Op::LtU || op == Op::LeU || op == Op::GtU || op == Op::GeU; }

i64 saturated(i128 value) { return static_cast<i64>(std::clamp<i128>(value, INT64_MIN, INT64_MAX)); }

// Whether the fact shows that its left side, shifted, is not negative.
bool shows_natural(const Fact& fact, Interval other) {
  return fact.is_within_length || ((fact.relation == Op::LtU || fact.relation == Op::LeU) && other.is_natural());
}

const Kernel* kernel_of(const Module& module, FuncId function) {
  const auto found = std::ranges::find(module.kernels, function, &Kernel::function);
  return found != module.kernels.end() ? &*found : nullptr;
}

// What the kernel's block size and the limit on grids say of an id or a count.
std::optional<Interval> grid_interval(const Kernel& kernel, Op op) {
  constexpr Op kThreadIds[] = {Op::GpuThreadIdX, Op::GpuThreadIdY, Op::GpuThreadIdZ};
  constexpr Op kThreadCounts[] = {Op::GpuNumThreadsX, Op::GpuNumThreadsY, Op::GpuNumThreadsZ};
  constexpr Op kBlockIds[] = {Op::GpuBlockIdX, Op::GpuBlockIdY, Op::GpuBlockIdZ};
  for (u32 axis = 0; axis < 3; ++axis) {
    if (op == kThreadIds[axis]) return Interval{0, kernel.threads[axis] - 1};
    if (op == kThreadCounts[axis]) return Interval{kernel.threads[axis], kernel.threads[axis]};
    if (op == kBlockIds[axis]) return Interval{0, INT32_MAX};
  }
  return std::nullopt;
}

}  // namespace

Ranges::Ranges(PassContext& context)
    : body_(context.body),
      kernel_(kernel_of(context.module, body_.function())),
      order_(context.order()),
      facts_(context),
      known_(context.scratch, body_.value_ids().size()) {
  for (const BlockId block : order_.blocks()) {
    const std::span<const BlockId> predecessors = body_.predecessors(block);
    const bool is_header = std::any_of(predecessors.begin(), predecessors.end(),
                                       [&](BlockId from) { return order_.is_back_edge(from, block); });
    for (const ValueId param : body_.params(block)) {
      if (!is_integer(body_.type_of(param))) continue;
      known_[param] = {block == kEntryBlock ? of(param)
                       : is_header          ? of_loop_param(param)
                                            : from_arguments(param, false, 1),
                       true};
    }
    for (const InstrId id : body_.instrs_in(block)) {
      const Instr& instr = body_[id];
      if (is_integer(instr.type)) known_[instr.result] = {from_definition(instr.result, facts_.point_of(id), 1), true};
    }
  }
}

Interval Ranges::of(ValueId value) const {
  const Value& record = body_[value];
  if (record.kind == ValueKind::ConstInt) return {static_cast<i64>(record.bits), static_cast<i64>(record.bits)};
  return known_.covers(value) && known_[value].is_known ? known_[value].interval : full_interval(record.type);
}

Interval Ranges::at(ValueId value, Point point, u32 depth) const {
  Interval interval = of(value);
  if (interval.low == interval.high) return interval;
  if (value == length_) interval.low = std::max<i64>(interval.low, 0);
  const bool is_outermost = fuel_ == 0;
  if (is_outermost) fuel_ = kIntervalFuel;
  if (fuel_ == 1) return interval;
  --fuel_;
  if (depth > 0) interval = intersection(interval, from_definition(value, point, depth));
  FactId id = facts_.innermost(value, point);
  for (u32 count = 0; id && count < kMostFacts; id = facts_[id].outer, ++count) {
    const Fact& fact = facts_[id];
    interval = narrowed(fact, interval, depth > 1 && count < 2 ? at(fact.other, point, 0) : of(fact.other));
  }
  if (is_outermost) fuel_ = 0;
  return interval;
}

Interval Ranges::from_definition(ValueId value, Point point, u32 depth) const {
  const TypeId type = body_.type_of(value);
  const Instr* instr = body_.definition(value);
  if (instr == nullptr) {
    // Only the walk that is looking ahead to a latch meets a parameter that is not known yet.
    if (!is_integer(type) || !known_.covers(value) || known_[value].is_known) return full_interval(type);
    const BlockId block = body_[value].block;
    for (const BlockId from : body_.predecessors(block)) {
      if (order_.is_back_edge(from, block)) return full_interval(type);
    }
    return from_arguments(value, false, depth - 1);
  }
  const auto operand = [&](u32 position) { return at(instr->inline_operands[position], point, depth - 1); };
  if (instr->op == Op::Select) return hull(operand(1), operand(2));
  if (kernel_ != nullptr && instr->operand_count == 0)
    return grid_interval(*kernel_, instr->op).value_or(full_interval(type));
  if (type == kBool || !has_interval_rule(instr->op)) return full_interval(type);
  const Interval first = operand(0);
  return result_interval(instr->op, type, body_.type_of(instr->inline_operands[0]), first,
                         instr->operand_count > 1 ? operand(1) : first);
}

Interval Ranges::from_arguments(ValueId param, bool back_edges, u32 depth) const {
  const BlockId block = body_[param].block;
  const Interval full = full_interval(body_.type_of(param));
  Interval interval{full.high, full.low};
  for (const BlockId from : body_.predecessors(block)) {
    if (order_.is_back_edge(from, block) != back_edges) continue;
    interval = hull(interval, at(argument_from(body_, from, param), facts_.end_of(from), depth));
    if (interval == full) break;
  }
  return interval;
}

Bounds Ranges::bounds_from(const Fact& fact, Interval own, Interval other) const {
  const Interval full = full_interval(body_.type_of(fact.value));
  const bool is_natural = shows_natural(fact, other);
  // Wrapping at the top makes the sum negative, and less than it should be; wrapping at the bottom makes it more.
  const bool may_be_less = !is_natural && i128{own.high} + fact.shift > full.high;
  const bool may_be_more = i128{own.low} + fact.shift < full.low;
  const bool is_signed = !is_unsigned_relation(fact.relation) || is_natural ||
                         (fact.shift == 0 && own.is_natural() &&
                          (other.is_natural() || fact.relation == Op::GtU || fact.relation == Op::GeU));
  if (!is_signed) return {};
  Bounds bounds;
  const Op op = fact.relation;
  if (op == Op::LtS || op == Op::LtU) bounds.upper_offset = -1 - i64{fact.shift};
  if (op == Op::LeS || op == Op::LeU || op == Op::Eq) bounds.upper_offset = -i64{fact.shift};
  if (op == Op::GtS || op == Op::GtU) bounds.lower_offset = 1 - i64{fact.shift};
  if (op == Op::GeS || op == Op::GeU || op == Op::Eq) bounds.lower_offset = -i64{fact.shift};
  if (may_be_less) bounds.upper_offset.reset();
  if (may_be_more) bounds.lower_offset.reset();
  return bounds;
}

Interval Ranges::narrowed(const Fact& fact, Interval own, Interval other) const {
  if (fact.relation == Op::Ne) {
    if (fact.shift != 0 || other.low != other.high || own.low >= own.high) return own;
    return {own.low + (own.low == other.low ? 1 : 0), own.high - (own.high == other.low ? 1 : 0)};
  }
  if (fact.is_within_length) other.low = std::max<i64>(other.low, 0);
  if (shows_natural(fact, other)) {
    // A sum that wrapped at the bottom is among the largest values, which `other` may rule out.
    const Interval full = full_interval(body_.type_of(fact.value));
    const bool is_below_wrapped =
        (fact.relation == Op::LtU || fact.relation == Op::LeU) && i128{other.high} - fact.shift <= full.high;
    if (i128{own.low} + fact.shift >= full.low || is_below_wrapped) own.low = std::max(own.low, -i64{fact.shift});
  }
  const Bounds bounds = bounds_from(fact, own, other);
  if (bounds.upper_offset) own.high = std::min(own.high, saturated(i128{other.high} + *bounds.upper_offset));
  if (bounds.lower_offset) own.low = std::max(own.low, saturated(i128{other.low} + *bounds.lower_offset));
  return own;
}

// Whether the value is the parameter plus small steps in this direction.
bool Ranges::only_counts(ValueId value, ValueId param, i64 direction, u32& fuel) const {
  if (value == param) return true;
  if (fuel == 0 || body_.is_constant(value)) return false;
  --fuel;
  if (const Instr* instr = body_.definition(value)) {
    const auto counts = [&](u32 position) {
      return only_counts(instr->inline_operands[position], param, direction, fuel);
    };
    if (instr->op == Op::Select) return counts(1) && counts(2);
    if (instr->op != Op::Add) return false;
    const Interval small = hull({0, 0}, {direction * kLargestSmallStep, direction * kLargestSmallStep});
    return small.holds(at(instr->inline_operands[1], facts_.point_of(body_[value].instr), 1)) && counts(0);
  }
  const BlockId block = body_[value].block;
  if (order_.position(block) <= order_.position(body_[param].block)) return false;
  for (const BlockId from : body_.predecessors(block)) {
    const ValueId start = order_.is_back_edge(from, block) ? value : param;
    if (!only_counts(argument_from(body_, from, value), start, direction, fuel)) return false;
  }
  return true;
}

Interval Ranges::of_loop_param(ValueId param) {
  const BlockId header = body_[param].block;
  const Interval full = full_interval(body_.type_of(param));
  const Interval first = from_arguments(param, false, 2);
  const auto after_one_turn = [&](Interval assumed) {
    known_[param] = {assumed, true};
    return hull(first, from_arguments(param, true, kLatchDepth));
  };
  if (first == full) return full;

  for (const i64 direction : {1, -1}) {
    const i128 farthest = (direction > 0 ? first.high : first.low) + i128{direction} * kFarthestCount;
    bool counts = full.low <= farthest && farthest <= full.high;
    u32 fuel = 16;
    for (const BlockId from : body_.predecessors(header)) {
      counts = counts && (!order_.is_back_edge(from, header) ||
                          only_counts(argument_from(body_, from, param), param, direction, fuel));
    }
    if (!counts) continue;
    const Interval counted = hull(first, {saturated(farthest), saturated(farthest)});
    return intersection(counted, after_one_turn(counted));
  }
  const Interval unguessed = after_one_turn(full);
  for (const Interval guess :
       {Interval{std::min<i64>(first.low, 0), unguessed.high}, Interval{std::min<i64>(first.low, 0), full.high - 1},
        Interval{unguessed.low, first.high}}) {
    if (guess == unguessed || !guess.holds(first)) continue;
    if (const Interval reached = after_one_turn(guess); guess.holds(reached)) return reached;
  }
  return unguessed;
}

}  // namespace nx
