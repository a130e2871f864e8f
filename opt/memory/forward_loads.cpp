// opt/memory/forward_loads.cpp: replaces a load by what every path to it last stored or loaded there.
// Where paths bring different values, a block parameter joins them; so a field that a loop updates stays in a register.
// Needs: split edges. Keeps valid: the analyses. Cost: at most kMostSteps for each load.
// After Braun et al., "Simple and Efficient Construction of Static Single Assignment Form", with memory as the
// variable.
#include <bit>

#include "opt/analysis/accesses.h"
#include "opt/memory/memory_events.h"
#include "opt/memory/parts.h"
#include "opt/passes.h"

namespace nx {
namespace {

class LoadForwarding {
 public:
  explicit LoadForwarding(PassContext& context)
      : context_(context),
        body_(context.body),
        builder_(context.builder()),
        aliases_(context),
        events_(context, aliases_, effects::kReads | kMayChangeMemory),
        visits_(context.scratch, body_.block_ids().size()),
        passed_(context.scratch),
        was_accessed_(context.scratch, body_.value_ids().size()),
        was_filled_(context.scratch, body_.value_ids().size()) {}

  Changed run() {
    bool changed = false;
    for (const BlockId block : context_.order().blocks()) {
      const std::span<MemoryEvent> events = events_.in(block);
      for (u32 i = 0; i < events.size(); ++i) {
        MemoryEvent& event = events[i];
        if (event.op == Op::Load || event.op == Op::Store) event.place = aliases_.place_of(event.instr);
        if (event.op == Op::Load && may_be_known(event.place) && forward(event, block, events.first(i))) changed = true;
        note(event);
      }
    }
    return changed ? Changed::Instrs : Changed::Nothing;
  }

 private:
  static constexpr u32 kMostSteps = 128;

  enum class Search : u8 { Found, Passed, Failed };

  struct Visit {
    u32 search = 0;
    const MemoryEvent* source = nullptr;  // what decides the value at its end
    ValueId at_start;
    ValueId at_end;
  };

  // One bit for each group of offsets from a base: most loads have no earlier access to look for.
  static u64 offset_bit(const Place& place) { return u64{1} << (place.offset >> 2 & 63); }

  bool may_be_known(const Place& place) const {
    if (!was_accessed_.covers(place.base)) return false;
    return was_filled_[place.base] || (was_accessed_[place.base] & offset_bit(place)) != 0;
  }

  void note(const MemoryEvent& event) {
    if (event.op == Op::MemoryFill || event.op == Op::MemoryCopy) {
      const ValueId base = aliases_.place_of_operand(event.instr, 0).base;
      if (was_filled_.covers(base)) was_filled_[base] = true;
    } else if (event.place.base && was_accessed_.covers(event.place.base)) {
      was_accessed_[event.place.base] |=
          offset_bit(event.place) | (event.place.size > 4 ? std::rotl(offset_bit(event.place), 1) : 0);
    }
  }

  bool forward(MemoryEvent& load, BlockId block, std::span<const MemoryEvent> earlier) {
    load_ = &load;
    type_ = body_[load.instr].type;
    steps_ = 0;
    ++search_;
    const MemoryEvent* source = nullptr;
    const Search search = search_events(earlier, source);
    if (search == Search::Failed || (search == Search::Passed && !search_predecessors(block))) return false;
    const ValueId value = source != nullptr ? value_from(*source) : join_values(block);
    body_.replace(body_[load.instr].result, value);
    load.op = Op::None;
    body_.erase(load.instr);
    return true;
  }

  Search search_events(std::span<const MemoryEvent> events, const MemoryEvent*& source) {
    for (size_t i = events.size(); i-- > 0;) {
      if (++steps_ > kMostSteps) return Search::Failed;
      if (&events[i] == load_) return Search::Passed;
      if (decides(events[i])) {
        source = &events[i];
        return Search::Found;
      }
      if (may_write(aliases_, events[i], load_->place)) return Search::Failed;
    }
    return Search::Passed;
  }

  bool decides(const MemoryEvent& event) const {
    const Place& place = load_->place;
    if (event.op == Op::Load) return event.place.has_same_start(place) && body_[event.instr].type == type_;
    if (event.op == Op::Store)
      return event.place.covers(place) && (event.place.size <= 8 || event.place.size == place.size);
    if (event.op != Op::MemoryFill) return false;
    return body_.is_constant(body_.resolve(body_.operand(event.instr, 1))) &&
           aliases_.place_of_operand(event.instr, 0).covers(place);
  }

  // Lists in `passed_` the blocks at whose start the value is needed. False if some path does not tell it.
  bool search_predecessors(BlockId start) {
    passed_.clear();
    passed_.push_back(start);
    visits_[start].at_start = {};
    const BlockId home = body_.defining_block(load_->place.base);
    for (u32 i = 0; i < passed_.size(); ++i) {
      if (passed_[i] == home || passed_[i] == kEntryBlock) return false;
      for (const BlockId block : body_.predecessors(passed_[i])) {
        Visit& visit = visits_[block];
        if (++steps_ > kMostSteps) return false;
        if (visit.search == search_) continue;
        visit = {.search = search_};
        const Search search = search_events(events_.in(block), visit.source);
        if (search == Search::Failed) return false;
        if (search == Search::Passed && block != start) passed_.push_back(block);
      }
    }
    return true;
  }

  ValueId value_from(const MemoryEvent& source) {
    if (source.op == Op::Load) return body_[source.instr].result;
    const ValueId stored = body_.resolve(body_.operand(source.instr, 1));
    if (source.op == Op::MemoryFill)
      return body_.repeated_constant(type_, (body_[stored].bits & 0xFF) * 0x0101010101010101U);
    builder_.move_before(source.instr);
    return extract_part(builder_, stored, static_cast<u32>(load_->place.offset - source.place.offset), type_);
  }

  // The source that every path leads to, if there is just one.
  const MemoryEvent* only_source() const {
    const MemoryEvent* only = nullptr;
    for (const BlockId block : passed_) {
      for (const BlockId predecessor : body_.predecessors(block)) {
        const MemoryEvent* source = visits_[predecessor].source;
        if (source != nullptr && only != nullptr && source != only) return nullptr;
        if (source != nullptr) only = source;
      }
    }
    return only;
  }

  ValueId join_values(BlockId start) {
    if (const MemoryEvent* only = only_source()) return value_from(*only);
    const BlockOrder& order = context_.order();
    std::sort(passed_.begin(), passed_.end(),
              [&](BlockId a, BlockId b) { return order.position(a) < order.position(b); });
    for (const BlockId block : passed_) {
      const bool is_join = body_.predecessors(block).size() > 1;
      visits_[block].at_start = is_join ? body_.add_param(block, type_) : value_at_end(body_.predecessors(block)[0]);
    }
    for (const BlockId block : passed_) {
      if (body_.predecessors(block).size() == 1) continue;
      for (const BlockId from : body_.predecessors(block))
        body_.append_operand(body_.terminator(from), value_at_end(from));
    }
    return visits_[start].at_start;
  }

  ValueId value_at_end(BlockId block) {
    Visit& visit = visits_[block];
    if (!visit.at_end) visit.at_end = visit.source != nullptr ? value_from(*visit.source) : visit.at_start;
    return visit.at_end;
  }

  PassContext& context_;
  Body& body_;
  Builder builder_;
  Aliases aliases_;
  MemoryEvents events_;
  SideTable<BlockId, Visit> visits_;
  ArenaVector<BlockId> passed_;
  SideTable<ValueId, u64> was_accessed_;
  SideTable<ValueId, bool> was_filled_;
  const MemoryEvent* load_ = nullptr;
  TypeId type_;
  u32 search_ = 0;
  u32 steps_ = 0;
};

}  // namespace

Changed forward_loads(PassContext& context) { return LoadForwarding(context).run(); }

}  // namespace nx
