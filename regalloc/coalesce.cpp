// regalloc/coalesce.cpp: joins values into variables: block parameters with their arguments, hottest first, then
// results with the inputs that they are tied to or copied from. What cannot be joined is left as a hint.
// Cost: a binary search for each range of the smaller side, and a bounded shift of the larger.
#include "regalloc/variables.h"

namespace nx {
namespace {

// A join that would shift more ranges than this is given up, so that huge functions stay linear.
constexpr size_t kMostShiftedRanges = 2048;

LiveRange* first_range_ending_after(std::span<LiveRange> ranges, Position position) {
  const auto is_over = [=](const LiveRange& range) { return range.to <= position; };
  return std::partition_point(ranges.data(), ranges.data() + ranges.size(), is_over);
}

bool ranges_overlap(std::span<LiveRange> few, std::span<LiveRange> many) {
  return std::any_of(few.begin(), few.end(), [&](const LiveRange& range) {
    const LiveRange* other = first_range_ending_after(many, range.from);
    return other != many.data() + many.size() && other->from < range.to;
  });
}

class Coalescer {
 public:
  Coalescer(const MachineFunction& function, const Flow& flow, Liveness& liveness, Arena& arena)
      : function_(function),
        flow_(flow),
        liveness_(liveness),
        arena_(arena),
        variables_(arena.uninitialized<Variable>(liveness.values.size())),
        leaders_(arena.uninitialized<u32>(liveness.values.size())) {
    for (u32 index = 0; index < variables_.size(); ++index) {
      const LiveValue& value = liveness.values[index];
      Variable& variable = *std::construct_at(&variables_[index]);
      variable.ranges = value.ranges;
      variable.constant = value.constant;
      variable.kind = value.kind;
      variable.hint = value.hint;
      leaders_[index] = index;
    }
  }

  std::span<Variable> run(AllocationEffort effort) {
    joins_ = effort == AllocationEffort::Thorough;
    if (joins_) {
      capacities_ = arena_.array<u32>(variables_.size(), 0);
      order_commutative_inputs();
    }
    join_block_params();
    for (const Tie& tie : liveness_.ties)
      join(liveness_.mentions[tie.result].value, liveness_.mentions[tie.input].value);
    if (joins_) flatten_leaders();
    distribute_mentions();
    return variables_;
  }

 private:
  // The result should take over an input that dies. If both do, the one whose chain of ties began first is the likelier
  // to be carried round a loop.
  void order_commutative_inputs() {
    const std::span<Position> origins = arena_.uninitialized<Position>(variables_.size());
    for (u32 value = 0; value < origins.size(); ++value) origins[value] = liveness_.values[value].home.from;
    for (const Tie& tie : liveness_.ties) {
      Mention& input = liveness_.mentions[tie.input];
      if (tie.other_input != kNoIndex) {
        Mention& other = liveness_.mentions[tie.other_input];
        if (dies_at(other) && (!dies_at(input) || origins[other.value] < origins[input.value])) exchange(input, other);
      }
      if (dies_at(input)) origins[liveness_.mentions[tie.result].value] = origins[input.value];
    }
  }

  LiveRange& range_of(const Mention& mention) {
    return *first_range_ending_after(liveness_.values[mention.value].ranges, mention.at);
  }

  bool dies_at(const Mention& mention) { return range_of(mention).to == mention.end(); }

  void exchange(Mention& input, Mention& other) {
    range_of(input).to = std::max(range_of(input).to, other.end());
    range_of(other).to = input.end();
    std::swap(input.value, other.value);
  }

  void join_block_params() {
    ArenaVector<u32> jumps(arena_);
    for (u32 number = 0; number < flow_.blocks.size(); ++number) {
      if (function_.blocks[flow_.blocks[number].id].arguments.size != 0) jumps.push_back(number);
    }
    const auto hotter = [&](u32 a, u32 b) {
      return std::pair(flow_.blocks[b].frequency, a) < std::pair(flow_.blocks[a].frequency, b);
    };
    if (joins_) std::sort(jumps.begin(), jumps.end(), hotter);
    for (const u32 number : jumps) {
      const MachineBlockId id = flow_.blocks[number].id;
      const Range arguments = function_.blocks[id].arguments;
      const Range params = function_.blocks[function_.successors_of(id)[0]].params;
      for (u32 index = 0; index < arguments.size; ++index) {
        const u32 argument = liveness_.param_values[arguments.offset + index];
        if (argument != kNoIndex) join(liveness_.param_values[params.offset + index], argument);
      }
    }
  }

  u32 leader_of(u32 value) {
    while (leaders_[value] != value) value = leaders_[value] = leaders_[leaders_[value]];
    return value;
  }

  void join(u32 result, u32 input) {
    const auto [kept, gone] = std::minmax({leader_of(result), leader_of(input)});
    if (kept == gone) return;
    Variable& variable = variables_[kept];
    Variable& other = variables_[gone];
    if (!joins_ || variable.kind != other.kind || !merge_ranges(kept, gone)) {
      if (variable.partner == kNoIndex) variable.partner = gone;
      if (other.partner == kNoIndex) other.partner = kept;
      return;
    }
    leaders_[gone] = kept;
    other.ranges = {};
    if (variable.hint == PhysReg::None) variable.hint = other.hint;
    if (variable.partner == kNoIndex) variable.partner = other.partner;
  }

  // Leaves the ranges of both with `kept`, unless they overlap.
  bool merge_ranges(u32 kept, u32 gone) {
    const bool kept_is_larger = variables_[kept].ranges.size() >= variables_[gone].ranges.size();
    const std::span<LiveRange> few = variables_[kept_is_larger ? gone : kept].ranges;
    const std::span<LiveRange> many = variables_[kept_is_larger ? kept : gone].ranges;
    const auto unmoved = static_cast<size_t>(first_range_ending_after(many, few.front().from) - many.data());
    if (many.size() - unmoved > kMostShiftedRanges + few.size() || ranges_overlap(few, many.subspan(unmoved)))
      return false;
    std::span<LiveRange> merged{many.data(), many.size() + few.size()};
    u32 capacity = capacities_[kept_is_larger ? kept : gone];
    if (merged.size() > capacity) {
      capacity = static_cast<u32>(2 * merged.size());
      merged = arena_.uninitialized<LiveRange>(capacity).first(merged.size());
      std::copy_n(many.begin(), unmoved, merged.begin());
    }
    for (size_t left = many.size(), right = few.size(); left + right > unmoved;) {
      const bool from_many = left > unmoved && (right == 0 || many[left - 1].from > few[right - 1].from);
      const LiveRange range = from_many ? many[--left] : few[--right];
      merged[left + right] = range;
    }
    variables_[kept].ranges = merged;
    capacities_[kept] = capacity;
    return true;
  }

  // A leader comes before its followers, so one pass does it.
  void flatten_leaders() {
    for (u32& leader : leaders_) leader = leaders_[leader];
    for (Variable& variable : variables_) {
      if (variable.partner != kNoIndex) variable.partner = leaders_[variable.partner];
    }
  }

  void distribute_mentions() {
    const std::span<u32> counts = arena_.array<u32>(variables_.size(), 0);
    for (const Mention& mention : liveness_.mentions) ++counts[leaders_[mention.value]];
    Mention* next = arena_.uninitialized<Mention>(liveness_.mentions.size()).data();
    for (u32 index = 0; index < variables_.size(); ++index) {
      variables_[index].mentions = {next, size_t{0}};
      next += counts[index];
    }
    for (const Mention& mention : liveness_.mentions) {
      std::span<Mention>& list = variables_[leaders_[mention.value]].mentions;
      list = {list.data(), list.size() + 1};
      // Only the mentions of one instruction can be out of order.
      size_t place = list.size() - 1;
      for (; place > 0 && list[place - 1].at > mention.at; --place) list[place] = list[place - 1];
      list[place] = mention;
    }
  }

  const MachineFunction& function_;
  const Flow& flow_;
  Liveness& liveness_;
  Arena& arena_;
  std::span<Variable> variables_;
  std::span<u32> leaders_;     // a union-find forest
  std::span<u32> capacities_;  // of each variable's `ranges`; 0 while they are still its value's
  bool joins_ = false;
};

}  // namespace

std::span<Variable> coalesce(const MachineFunction& function, const Flow& flow, Liveness& liveness,
                             AllocationEffort effort, Arena& arena) {
  return Coalescer(function, flow, liveness, arena).run(effort);
}

}  // namespace nx
