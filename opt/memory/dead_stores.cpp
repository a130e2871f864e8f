// opt/memory/dead_stores.cpp: erases the writes that nothing can read: those that every path overwrites first, and
// those to a stack slot that is not read again.
// Needs: nothing. Keeps valid: the analyses. Cost: at most kMostSteps for each write.
#include "opt/analysis/accesses.h"
#include "opt/edit/edges.h"
#include "opt/memory/memory_events.h"
#include "opt/passes.h"

namespace nx {
namespace {

bool is_plain_write(Op op) { return op == Op::Store || op == Op::MemoryCopy || op == Op::MemoryFill; }

class DeadStores {
 public:
  explicit DeadStores(PassContext& context)
      : context_(context),
        body_(context.body),
        aliases_(context),
        events_(context, aliases_, effects::kReads | kMayChangeMemory | effects::kTraps),
        is_read_(context.scratch, body_.value_ids().size()),
        visited_(context.scratch, body_.block_ids().size()),
        pending_(context.scratch) {}

  Changed run() {
    for (MemoryEvent& event : events_.all()) {
      if (event.op == Op::MemoryCopy || event.op == Op::MemoryFill)
        event.place = aliases_.place_of_operand(event.instr, 0);
      note_reads(event);
    }
    Changed changed = Changed::Nothing;
    for (const BlockId block : context_.order().blocks()) {
      const std::span<MemoryEvent> events = events_.in(block);
      for (u32 i = 0; i < events.size(); ++i) {
        if (!is_plain_write(events[i].op) || !is_dead(events[i].place, block, events.subspan(i + 1))) continue;
        body_.erase(events[i].instr);
        events[i].op = Op::None;
        changed = Changed::Instrs;
      }
    }
    return changed;
  }

 private:
  static constexpr u32 kMostSteps = 64;

  enum class Fate : u8 { Overwritten, Untouched, Needed };

  void note_reads(const MemoryEvent& event) {
    for (const ValueId operand : body_.operands(event.instr).subspan(is_plain_write(event.op) ? 1 : 0)) {
      if (body_.type_of(operand) != kPtr) continue;
      if (const ValueId root = aliases_.root_of(operand)) is_read_[root] = true;
    }
  }

  bool is_dead(const Place& place, BlockId block, std::span<const MemoryEvent> later) {
    const bool is_slot = aliases_.origin_of(place.root) == Origin::Slot;
    if (is_slot && aliases_.is_private(place.root) && !is_read_[place.root]) return true;
    steps_ = 0;
    ++search_;
    pending_.clear();
    if (!follow(place, is_slot, block, later)) return false;
    while (!pending_.empty()) {
      const BlockId next = pending_.pop_back();
      // Where the base is computed anew, it no longer names the same bytes.
      if (next == body_.defining_block(place.base) || !follow(place, is_slot, next, events_.in(next))) return false;
    }
    return true;
  }

  // False if the bytes may be needed. Otherwise leaves the blocks that are yet to be looked at in `pending_`.
  bool follow(const Place& place, bool is_slot, BlockId block, std::span<const MemoryEvent> events) {
    const Fate fate = fate_in(events, place);
    if (fate != Fate::Untouched) return fate == Fate::Overwritten;
    if (body_.successors(block).empty()) return is_slot;
    for (const BlockId successor : body_.successors(block)) {
      if (++steps_ > kMostSteps) return false;
      // Another thread may be waiting for it while a loop spins.
      if (!is_slot && context_.order().is_back_edge(block, successor)) return false;
      if (std::exchange(visited_[successor], search_) != search_) pending_.push_back(successor);
    }
    return true;
  }

  Fate fate_in(std::span<const MemoryEvent> events, const Place& place) {
    for (const MemoryEvent& event : events) {
      if (++steps_ > kMostSteps) return Fate::Needed;
      if (event.op == Op::None) continue;
      const bool reads = event.op == Op::Load ? aliases_.may_overlap(event.place, place)
                                              : event.op != Op::Store && aliases_.may_read(event.instr, place);
      if (reads) return Fate::Needed;
      if (is_plain_write(event.op) && event.place.covers(place)) return Fate::Overwritten;
    }
    return Fate::Untouched;
  }

  PassContext& context_;
  Body& body_;
  Aliases aliases_;
  MemoryEvents events_;
  SideTable<ValueId, bool> is_read_;  // of a root
  SideTable<BlockId, u32> visited_;
  ArenaVector<BlockId> pending_;
  u32 search_ = 0;
  u32 steps_ = 0;
};

}  // namespace

Changed erase_dead_stores(PassContext& context) { return DeadStores(context).run(); }

}  // namespace nx
