// backends/common/block_cursor.h: an emitter's place in the planned order of blocks, and the ways on from there.
#pragma once

#include "backends/common/emission_plan.h"
#include "backends/common/labels.h"

namespace nx {

// A conditional jump to `taken`, and then a jump to `otherwise` unless the block falls into it.
struct BranchOrder {
  Label taken;
  MachineBlockId otherwise;
  bool is_reversed = false;  // `taken` is the second successor
};

// Each block has two labels: one before its prologue, if it has one, and one after it.
class BlockCursor {
 public:
  BlockCursor(const EmissionPlan& plan, const Allocation& allocation) : plan_(plan), allocation_(allocation) {}

  u32 label_count() const { return 2 * allocation_.blocks.size(); }
  bool is_done() const { return position_ == plan_.order.size(); }
  void advance() { ++position_; }

  MachineBlockId block() const { return plan_.order[position_]; }
  const BlockPlan& plan() const { return plan_.blocks[block()]; }
  std::span<const MachineBlockId> successors() const { return allocation_.successors_of(block()); }
  Label before_prologue() const { return Label(2 * block().index); }
  Label after_prologue() const { return Label(2 * block().index + 1); }

  Label label_of(MachineBlockId target) const {
    const bool needs_prologue = plan_.blocks[target].builds_frame && !plan().has_frame;
    return Label(2 * target.index + (needs_prologue ? 0 : 1));
  }

  bool falls_into(MachineBlockId target) const {
    const bool is_next = position_ + 1 < plan_.order.size() && plan_.order[position_ + 1] == target;
    return is_next && !(plan_.blocks[target].builds_frame && plan().has_frame);
  }

  // Where neither successor comes next, the conditional jump goes to the more common one.
  BranchOrder order_branch() const {
    const MachineBlockId first = successors()[0];
    const MachineBlockId second = successors()[1];
    const bool is_first_rare = allocation_.blocks[first].cold && !allocation_.blocks[second].cold;
    if (falls_into(first) || (!falls_into(second) && is_first_rare)) return {label_of(second), first, true};
    return {label_of(first), second};
  }

  // One entry for each successor, in the table at this offset in the constants.
  std::vector<TableEntry> jump_table(u32 table) const {
    std::vector<TableEntry> entries;
    for (const MachineBlockId successor : successors()) {
      entries.push_back({table, table + TableEntry::kBytes * static_cast<u32>(entries.size()), label_of(successor)});
    }
    return entries;
  }

 private:
  const EmissionPlan plan_;
  const Allocation& allocation_;
  size_t position_ = 0;
};

}  // namespace nx
