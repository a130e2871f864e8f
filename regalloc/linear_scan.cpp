// regalloc/linear_scan.cpp: visits variables in the order of the code. Each takes a register for as long as one is
// free, takes one from a variable that gains less by it, or goes without; what is left of it waits for a later turn.
// splitting.cpp chooses the places. Bitmaps stand in for the usual lists of active and inactive intervals.
// Cost: for each interval, the registers of its class times its length in words, which has a fixed bound.
#include "regalloc/linear_scan.h"

#include "regalloc/position_queue.h"
#include "regalloc/splitting.h"
#include "support/check.h"

namespace nx {
namespace {

// No interval is longer, which bounds the work of a turn. The next one nearly always gets the same register.
constexpr Position kLongestInterval = position_of(4096, kBefore);

// One variable's turn.
struct Request {
  u32 index;
  const Variable& variable;
  Position from;
  Position to;
  std::span<const LiveRange> ranges;  // from the one that holds `from`
  u32 units;
};

struct Offer {
  PhysReg reg = PhysReg::None;
  Position until = 0;  // `kNever` if the whole request fits
};

class Scan {
 public:
  Scan(const Flow& flow, const Liveness& liveness, std::span<const Variable> variables, const RegisterFile& registers,
       AllocationEffort effort, Arena& arena)
      : flow_(flow),
        variables_(variables),
        registers_(registers),
        policy_(flow, effort),
        thorough_(effort == AllocationEffort::Thorough),
        fixed_(liveness.fixed),
        taken_(liveness.fixed.copy(arena)),
        offered_(registers.offered()),
        intervals_(arena, static_cast<u32>(variables.size())),
        last_interval_(arena.array<u32>(variables.size(), kNoIndex)),
        states_(arena.array<State>(variables.size())),
        waiting_(arena),
        sleeping_(arena) {
    holders_.fill(kNoIndex);
    for (u32 reg_class = 0; reg_class < kRegClassCount; ++reg_class) {
      cheap_.masks[reg_class] = offered_.masks[reg_class] & ~registers.callee_saved.masks[reg_class];
    }
  }

  Assignment run() {
    keep_saved_registers_from_early_exits();
    // Variables are numbered almost in the order of their starts; only the exceptions go through the queue.
    Position latest = 0;
    for (u32 index = 0; index < variables_.size(); ++index) {
      if (variables_[index].ranges.empty()) continue;
      const Position from = variables_[index].from();
      if (from < latest) wait(index, from);
      latest = std::max(latest, from);
    }
    for (u32 index = 0; index < variables_.size(); ++index) {
      if (variables_[index].ranges.empty() || states_[index].next_turn != kNever || last_interval_[index] != kNoIndex)
        continue;
      serve_waiting(variables_[index].from());
      serve(index, variables_[index].from());
    }
    serve_waiting(kNever - 1);
    return {intervals_.items(), last_interval_, taken_, cheap_};
  }

 private:
  struct State {
    Position next_turn = kNever;  // entries of the queues that disagree with these two are stale
    Position next_wake = kNever;
    Position held_to = 0;  // the end of its last interval, if that has a register
    PhysReg last_reg = PhysReg::None;
  };

  // So that the prologue can come after them.
  void keep_saved_registers_from_early_exits() {
    if (!flow_.blocks[0].is_early_exit) return;
    for (const FlowBlock& block : flow_.blocks) {
      for (Position at = block.from; block.is_early_exit && at < block.to; ++at) {
        taken_.take(registers_.callee_saved, at);
      }
    }
  }

  // Its turn comes at the first position from `position` on where it is live.
  void wait(u32 index, Position position) {
    const std::span<const LiveRange> rest = variables_[index].ranges_ending_after(position);
    states_[index].next_turn = rest.empty() ? kNever : std::max(position, rest.front().from);
    if (!rest.empty()) waiting_.push(states_[index].next_turn, index);
  }

  void serve_waiting(Position limit) {
    while (waiting_.earliest() <= limit) {
      const auto [position, index] = waiting_.pop();
      if (states_[index].next_turn != position) continue;
      states_[index].next_turn = kNever;
      serve(index, position);
    }
  }

  void serve(u32 index, Position from) {
    const Variable& variable = variables_[index];
    const Position to = std::min(variable.to(), at_moment(from + kLongestInterval, kUse));
    const Request request{index, variable, from, to, variable.ranges_ending_after(from), variable.kind.units()};
    if (moment_at(from) > kUse && request.ranges.front().from != from) return spill(index, from, from);
    const Offer offer = best_free_register(request);
    if (offer.until >= hot_end(request)) return take(request, offer);
    serve_under_pressure(request, offer);
  }

  void serve_under_pressure(const Request& request, const Offer& offer) {
    const Variable& variable = request.variable;
    const Mention* use = next_use(variable, request.from);
    const Position required_to = required_until(variable, request.from);
    const Position use_end = std::max(required_to, use != nullptr ? use->end() : request.to);
    const bool is_useful =
        offer.until > request.from && use != nullptr &&
        (offer.until >= use_end || (required_to == 0 && policy_.pays_without_use(variable, request.from, offer.until)));
    PhysReg seized = PhysReg::None;
    if (!is_useful && required_to != 0) {
      seized = seize_required(request, required_to);
    } else if (thorough_ && !flow_.is_cold(request.from)) {
      seized = is_useful ? seize_to_outlast(request, offer.until) : seize_if_worthier(request, request.from, use_end);
    }
    if (seized != PhysReg::None) {
      const Position until = first_conflict(taken_, request, seized, request.to);
      // A variable that wakes in this register may leave too little of it.
      if (use == nullptr || use->at > request.from || until >= use->end()) return take(request, {seized, until});
    }
    if (is_useful) return take(request, offer);
    spill(request.index, request.from, request.from);
  }

  // The end of the mention at `position` that needs a register, or 0.
  static Position required_until(const Variable& variable, Position position) {
    for (const Mention& mention : variable.mentions.subspan(variable.next_mention(position))) {
      if (mention.at > position) break;
      if (mention.need == Need::Register) return mention.end();
    }
    return 0;
  }

  // ---- Free registers

  // Conflicts in cold code do not count against a register for hot code.
  Position hot_end(const Request& request) const {
    return flow_.is_cold(request.from) ? request.to : std::min(request.to, flow_.cold_from);
  }

  static Position first_conflict(const Occupancy& occupancy, const Request& request, PhysReg reg, Position to) {
    for (const LiveRange& range : request.ranges) {
      if (range.from >= to) break;
      const Position start = std::max(range.from, request.from);
      const Position end = std::min(range.to, to);
      Position conflict = occupancy.first_taken(reg_index(reg), start, end);
      for (u32 unit = 1; unit < request.units; ++unit) {
        conflict = std::min(conflict, occupancy.first_taken(reg_index(reg) + unit, start, end));
      }
      if (conflict != kNever) return conflict;
    }
    return kNever;
  }

  std::span<const u8> order_for(const Request& request) const {
    return registers_.order[static_cast<u32>(request.variable.kind.reg_class)];
  }

  Offer best_free_register(const Request& request) const {
    const Variable& variable = request.variable;
    const Position enough = hot_end(request);
    const PhysReg partner = variable.partner == kNoIndex ? PhysReg::None : states_[variable.partner].last_reg;
    const Occupancy::Glance glance = taken_.glance(request.from, std::min(request.ranges.front().to, request.to));
    const bool is_seen_whole = glance.end == request.to && request.units == 1;
    Offer best;
    const auto consider = [&](PhysReg reg) {
      Position until = request.units == 1 ? glance.first_taken(reg_index(reg)) : kNever;
      if (until == kNever && !is_seen_whole) until = first_conflict(taken_, request, reg, request.to);
      if (until <= best.until) return;
      // A distant call takes both, and which moment of it takes which does not matter.
      const bool is_as_good = instr_at(until) == instr_at(best.until) && best.until >= flow_.block_at(request.from).to;
      if (!is_as_good) best = {reg, until};
    };
    for (const PhysReg hint : {states_[request.index].last_reg, partner, variable.hint}) {
      if (hint == PhysReg::None || !cheap_.has_group(hint, request.units)) continue;
      consider(hint);
      if (best.until >= enough) return best;
    }
    for (const u8 number : order_for(request)) {
      const PhysReg reg = phys_reg(variable.kind.reg_class, number);
      if (!cheap_.has_group(reg, request.units)) continue;
      consider(reg);
      if (best.until == kNever) return best;
    }
    if (best.until >= enough || !may_cost_a_save(request, best)) return best;
    for (const u8 number : order_for(request)) {
      const PhysReg reg = phys_reg(variable.kind.reg_class, number);
      if (cheap_.has_group(reg, request.units) || !offered_.has_group(reg, request.units)) continue;
      consider(reg);
      if (best.until >= enough) break;
    }
    return best;
  }

  // Cold code should not make the prologue save a register.
  bool may_cost_a_save(const Request& request, const Offer& otherwise) const {
    return !flow_.is_cold(request.from) || otherwise.until < required_until(request.variable, request.from);
  }

  // ---- Intervals

  void start_interval(u32 index, Position from, PhysReg reg) {
    u32& last = last_interval_[index];
    if (last != kNoIndex && intervals_[last].from == from) last = intervals_[last].previous;
    if (last != kNoIndex && reg == PhysReg::None && intervals_[last].reg == reg) return;
    intervals_.push_back({from, last, reg});
    last = intervals_.size() - 1;
  }

  void take(const Request& request, const Offer& offer) {
    const Position to =
        offer.until == kNever ? request.to : policy_.conflict_point(request.variable, request.from, offer.until);
    const u32 first = reg_index(offer.reg);
    for (u32 reg = first; reg < first + request.units; ++reg) {
      holders_[reg] = request.index;
      for (const LiveRange& range : request.ranges) {
        if (range.from >= to) break;
        taken_.take(reg, std::max(range.from, request.from), std::min(range.to, to));
      }
    }
    cheap_.add(offer.reg, request.units);
    start_interval(request.index, request.from, offer.reg);
    states_[request.index].held_to = to;
    states_[request.index].last_reg = offer.reg;
    if (request.ranges.size() > 1) sleep(request.index, request.ranges[1].from);
    if (to < request.variable.to()) wait(request.index, to);
  }

  // Without a register from `from` until after `now`, unless a mention at `now` needs one.
  void spill(u32 index, Position from, Position now) {
    start_interval(index, from, PhysReg::None);
    states_[index].held_to = 0;
    wait(index, policy_.reload_point(variables_[index], intervals_[last_interval_[index]].from, now));
  }

  // ---- Eviction

  // While a variable is in a hole, others may use its register. Only eviction has to know who has it back.
  void sleep(u32 index, Position until) {
    states_[index].next_wake = until;
    if (until < states_[index].held_to) sleeping_.push(until, index);
  }

  void wake_sleepers(Position now) {
    while (sleeping_.earliest() <= now) {
      const auto [position, index] = sleeping_.pop();
      if (states_[index].next_wake != position || states_[index].held_to <= now) continue;
      std::span<const LiveRange> rest = variables_[index].ranges_ending_after(now);
      if (rest.front().from <= now) {
        std::fill_n(&holders_[reg_index(states_[index].last_reg)], variables_[index].kind.units(), index);
        rest = rest.subspan(1);
      }
      sleep(index, rest.empty() ? kNever : rest.front().from);
    }
  }

  bool holds(u32 index, u32 reg, Position position) const {
    if (index == kNoIndex || states_[index].held_to <= position) return false;
    const Interval& interval = intervals_[last_interval_[index]];
    return interval.from <= position && reg - reg_index(interval.reg) < variables_[index].kind.units() &&
           variables_[index].range_at(position) != nullptr;
  }

  // Empties the register for which `cost` sums to least over its holders, if that is below `limit`. It must have no
  // fixed claim before `clear_to`, and no one but its holders before `required_to`.
  template <typename Cost>
  PhysReg seize(const Request& request, Position required_to, Position clear_to, u64 limit, Cost cost) {
    wake_sleepers(request.from);
    PhysReg best = PhysReg::None;
    for (const u8 number : order_for(request)) {
      const PhysReg reg = phys_reg(request.variable.kind.reg_class, number);
      if (!(required_to != 0 ? offered_ : cheap_).has_group(reg, request.units)) continue;
      if (first_conflict(fixed_, request, reg, std::min(clear_to, request.to)) != kNever) continue;
      u64 total = 0;
      bool is_held = false;
      for (u32 unit = reg_index(reg); unit < reg_index(reg) + request.units && total < limit; ++unit) {
        const u32 holder = holds(holders_[unit], unit, request.from) ? holders_[unit] : kNoIndex;
        for (Position at = request.from; at < std::max(required_to, request.from + 1); ++at) {
          if (taken_.is_taken(unit, at) && !holds(holder, unit, at)) total = kPriceless;
        }
        if (holder != kNoIndex) total = std::min(kPriceless, total + cost(variables_[holder]));
        is_held |= holder != kNoIndex;
      }
      if (total >= limit || (!is_held && required_to == 0)) continue;
      limit = total;
      best = reg;
    }
    if (best == PhysReg::None) return best;
    for (u32 unit = reg_index(best); unit < reg_index(best) + request.units; ++unit) {
      if (holds(holders_[unit], unit, request.from)) evict(holders_[unit], request.from);
    }
    return best;
  }

  // A smaller group that the same instruction needs can be sent to find another place, so operands cannot fragment the
  // registers.
  PhysReg seize_required(const Request& request, Position required_to) {
    const PhysReg reg = seize(request, required_to, required_to, kPriceless, [&](const Variable& holder) {
      if (required_until(holder, request.from) == 0) return policy_.benefit(holder, request.from);
      return holder.kind.units() < request.units ? kPriceless / kRegsPerClass : kPriceless;
    });
    if (reg == PhysReg::None)
      internal_error("instruction {} needs more registers than there are", instr_at(request.from));
    return reg;
  }

  PhysReg seize_if_worthier(const Request& request, Position judged_at, Position clear_to) {
    const u64 limit = policy_.benefit(request.variable, judged_at) / 2;
    if (limit == 0) return PhysReg::None;
    return seize(request, 0, clear_to, limit, [&](const Variable& holder) {
      const Mention* use = next_use(holder, request.from);
      const bool is_busy = use != nullptr && instr_at(use->at) <= instr_at(judged_at);
      return is_busy || holder.range_at(judged_at) == nullptr ? kPriceless : policy_.benefit(holder, judged_at);
    });
  }

  // In a loop with a call, the callee-saved registers should go to those who use them there.
  PhysReg seize_to_outlast(const Request& request, Position conflict) {
    const u32 loop = flow_.block_at(conflict).loop;
    if (loop == kNoIndex || flow_.loops[loop].from > request.from) return PhysReg::None;
    return seize_if_worthier(request, conflict, conflict + 1);
  }

  void evict(u32 index, Position now) {
    const Variable& variable = variables_[index];
    const Interval interval = intervals_[last_interval_[index]];
    const Position from = policy_.eviction_point(variable, interval.from, now);
    const Position to = states_[index].held_to;
    for (const LiveRange& range : variable.ranges_ending_after(from)) {
      if (range.from >= to) break;
      for (u32 unit = 0; unit < variable.kind.units(); ++unit) {
        taken_.release(reg_index(interval.reg) + unit, std::max(range.from, from), std::min(range.to, to));
      }
    }
    spill(index, std::max(from, variable.ranges_ending_after(from).front().from), now);
  }

  static constexpr u64 kPriceless = u64{1} << 62;

  const Flow& flow_;
  std::span<const Variable> variables_;
  const RegisterFile& registers_;
  const SplitPolicy policy_;
  const bool thorough_;
  const Occupancy& fixed_;
  Occupancy taken_;
  RegSet offered_;
  RegSet cheap_;
  ArenaVector<Interval> intervals_;
  std::span<u32> last_interval_;
  std::span<State> states_;
  PositionQueue waiting_;
  PositionQueue sleeping_;
  std::array<u32, size_t{kRegClassCount} * kRegsPerClass> holders_{};  // who last took or woke in each register
};

}  // namespace

Assignment linear_scan(const Flow& flow, const Liveness& liveness, std::span<const Variable> variables,
                       const RegisterFile& registers, AllocationEffort effort, Arena& arena) {
  return Scan(flow, liveness, variables, registers, effort, arena).run();
}

}  // namespace nx
