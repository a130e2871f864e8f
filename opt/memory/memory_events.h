// opt/memory/memory_events.h: the instructions of each block that may touch memory, for the passes that search them.
#pragma once

#include "ir/op_info.h"
#include "opt/analysis/aliases.h"

namespace nx {

struct MemoryEvent {
  InstrId instr;
  Op op = Op::None;  // none once the instruction is erased
  Place place;       // of a load or store
};

class MemoryEvents {
 public:
  // Lists the instructions with any of these effects.
  MemoryEvents(PassContext& context, const Aliases& aliases, Effects effects)
      : events_(context.scratch), ranges_(context.scratch, context.body.block_ids().size()) {
    const Body& body = context.body;
    for (const BlockId block : context.order().blocks()) {
      const u32 first = events_.size();
      for (const InstrId id : body.instrs_in(block)) {
        const Op op = body[id].op;
        if (!has_effect(op, effects)) continue;
        events_.push_back({id, op, op == Op::Load || op == Op::Store ? aliases.place_of(id) : Place{}});
      }
      ranges_[block] = {first, events_.size() - first};
    }
  }

  std::span<MemoryEvent> all() const { return events_.items(); }
  std::span<MemoryEvent> in(BlockId block) const { return all().subspan(ranges_[block].offset, ranges_[block].size); }

 private:
  ArenaVector<MemoryEvent> events_;
  SideTable<BlockId, Range> ranges_;
};

// Whether the event may change what is at `place`.
inline bool may_write(const Aliases& aliases, const MemoryEvent& event, const Place& place) {
  if (event.op == Op::Load || event.op == Op::None) return false;
  return event.op == Op::Store ? aliases.may_overlap(event.place, place) : aliases.may_write(event.instr, place);
}

}  // namespace nx
