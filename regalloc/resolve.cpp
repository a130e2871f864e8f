// regalloc/resolve.cpp: connects intervals, inside blocks and across edges. A spilled value is stored once, at its
// definition, unless storing it on each way out of its register runs less often.
// Cost: only intervals in registers are walked, so at most the number of registers times the number of edges.
#include "regalloc/resolve.h"

namespace nx {
namespace {

class Resolver {
 public:
  Resolver(const MachineFunction& function, const Flow& flow, const Liveness& liveness, std::span<ValueLoc> locations,
           Arena& arena)
      : function_(function),
        flow_(flow),
        liveness_(liveness),
        locations_(locations),
        first_move_(arena.array<u32>(Resolution::moves_on_edge(flow, static_cast<u32>(flow.edges.size())), kNoIndex)),
        stored_in_(arena.array<u32>(liveness.values.size(), kNoIndex)),
        moves_(arena),
        intervals_(arena),
        stores_(arena) {}

  void resolve(const Variable& variable, const Assignment& assignment, u32 last_interval, u32 slot) {
    const Interval& last = assignment.intervals[last_interval];
    if (last.previous == kNoIndex && last.reg != PhysReg::None && !variable.is_constant()) {
      const ValueLoc location = ValueLoc::in_register(variable.kind, last.reg);
      for (const Mention& mention : variable.mentions) locations_[mention.operand] = location;
      return;
    }
    variable_ = &variable;
    home_ = variable.is_constant() ? function_.constants[variable.constant] : ValueLoc::in_slot(variable.kind, slot);
    intervals_.clear();
    for (u32 index = last_interval; index != kNoIndex; index = assignment.intervals[index].previous) {
      intervals_.push_back(assignment.intervals[index]);
    }
    std::reverse(intervals_.begin(), intervals_.end());
    locate_mentions();
    for (u32 index = 0; index < intervals_.size(); ++index) {
      connect_in_block(intervals_[index]);
      if (intervals_[index].reg == PhysReg::None) continue;
      connect_on_edges(intervals_[index], index + 1 < intervals_.size() ? intervals_[index + 1].from : kNever);
    }
    place_stores();
  }

  Resolution result() const { return {first_move_, moves_.items(), stored_in_}; }

 private:
  struct Store {
    u32 value;
    u32 place;
    u32 frequency;
    PhysReg from;
  };

  ValueLoc location_of(PhysReg reg) const {
    return reg == PhysReg::None ? home_ : ValueLoc::in_register(variable_->kind, reg);
  }

  // A constant is at home wherever it is not live.
  PhysReg register_at(Position position) const {
    if (position < variable_->from() || position >= variable_->to()) return PhysReg::None;
    const auto has_started = [=](const Interval& interval) { return interval.from <= position; };
    return std::partition_point(intervals_.begin(), intervals_.end(), has_started)[-1].reg;
  }

  void locate_mentions() {
    u32 index = 0;
    for (const Mention& mention : variable_->mentions) {
      while (index + 1 < intervals_.size() && intervals_[index + 1].from <= mention.at) ++index;
      locations_[mention.operand] = location_of(intervals_[index].reg);
    }
  }

  // Whether the value in `range` exists just before `position`, rather than being defined there.
  bool arrives_at(const LiveRange& range, Position position) const {
    return variable_->is_constant() || liveness_.values[range.value].home.from != position;
  }

  void connect_in_block(const Interval& interval) {
    if (moment_at(interval.from) == kBefore) return;
    const LiveRange& range = *variable_->range_at(interval.from);
    if (!arrives_at(range, interval.from)) return;
    connect(range.value, Resolution::moves_before(instr_at(interval.from)), flow_.block_at(interval.from).frequency,
            interval.reg, register_at(at_moment(interval.from, kBefore)));
  }

  // Each edge is handled at its end if the value is in a register there, and otherwise at its start.
  void connect_on_edges(const Interval& interval, Position end) {
    for (const LiveRange& range : variable_->ranges_ending_after(interval.from)) {
      if (range.from >= end) break;
      const Position from = std::max(range.from, interval.from);
      const Position to = std::min(range.to, end);
      for (u32 number = flow_.block_number_at(from); number <= flow_.block_number_at(to - 1); ++number) {
        const FlowBlock& block = flow_.blocks[number];
        if (block.from >= from && arrives_at(range, block.from)) connect_entries(block, range.value, interval.reg);
        if (block.to <= to && home_.is_slot()) connect_exits(block, range.value, interval.reg);
      }
    }
  }

  void connect_entries(const FlowBlock& block, u32 value, PhysReg reg) {
    for (const u32 edge : flow_.edges_into(block)) {
      connect_edge(value, edge, reg, register_at(flow_.blocks[flow_.edges[edge].from].to - 1));
    }
  }

  void connect_exits(const FlowBlock& block, u32 value, PhysReg reg) {
    for (u32 edge = block.out_edges.offset; edge < block.out_edges.offset + block.out_edges.size; ++edge) {
      const Position entry = flow_.blocks[flow_.edges[edge].to].from;
      if (register_at(entry) != PhysReg::None) continue;
      const LiveRange* range = variable_->range_at(entry);
      if (range != nullptr && arrives_at(*range, entry)) connect_edge(value, edge, PhysReg::None, reg);
    }
  }

  void connect_edge(u32 value, u32 edge, PhysReg to, PhysReg from) {
    const u32 frequency =
        std::min(flow_.blocks[flow_.edges[edge].from].frequency, flow_.blocks[flow_.edges[edge].to].frequency);
    connect(value, Resolution::moves_on_edge(flow_, edge), frequency, to, from);
  }

  void connect(u32 value, u32 place, u32 frequency, PhysReg to, PhysReg from) {
    if (to == from) return;
    if (to != PhysReg::None) return add_move(place, to, from);
    if (home_.is_slot()) stores_.push_back({value, place, frequency, from});
  }

  void add_move(u32 place, PhysReg to, PhysReg from) {
    moves_.push_back({{location_of(to), location_of(from)}, first_move_[place]});
    first_move_[place] = moves_.size() - 1;
  }

  void place_stores() {
    std::sort(stores_.begin(), stores_.end(),
              [](const Store& a, const Store& b) { return std::pair(a.value, a.place) < std::pair(b.value, b.place); });
    for (const Store *first = stores_.begin(), *last = first; first != stores_.end(); first = last) {
      u64 frequency = 0;
      for (; last != stores_.end() && last->value == first->value; ++last) frequency += last->frequency;
      if (store_at_definition(first->value, frequency)) continue;
      for (; first != last; ++first) add_move(first->place, PhysReg::None, first->from);
    }
    stores_.clear();
  }

  bool store_at_definition(u32 value, u64 frequency_otherwise) {
    const Position definition = liveness_.values[value].home.from;
    const PhysReg reg = register_at(definition);
    if (reg != PhysReg::None) {
      if (flow_.block_at(definition).frequency > frequency_otherwise) return false;
      const bool is_param = moment_at(definition) == kBefore;
      add_move(Resolution::stores_before(instr_at(definition) + (is_param ? 0 : 1)), PhysReg::None, reg);
    }
    stored_in_[value] = home_.index;
    return true;
  }

  const MachineFunction& function_;
  const Flow& flow_;
  const Liveness& liveness_;
  std::span<ValueLoc> locations_;
  std::span<u32> first_move_;
  std::span<u32> stored_in_;
  ArenaVector<Resolution::Move> moves_;
  // These describe the variable at hand.
  const Variable* variable_ = nullptr;
  ValueLoc home_;  // where it is when in no register
  ArenaVector<Interval> intervals_;
  ArenaVector<Store> stores_;
};

}  // namespace

Resolution resolve_intervals(const MachineFunction& function, const Flow& flow, const Liveness& liveness,
                             std::span<const Variable> variables, const Assignment& assignment,
                             std::span<const u32> slot_of, std::span<ValueLoc> locations, Arena& arena) {
  Resolver resolver(function, flow, liveness, locations, arena);
  for (u32 index = 0; index < variables.size(); ++index) {
    const u32 last_interval = assignment.last_interval[index];
    if (last_interval != kNoIndex) resolver.resolve(variables[index], assignment, last_interval, slot_of[index]);
  }
  return resolver.result();
}

}  // namespace nx
