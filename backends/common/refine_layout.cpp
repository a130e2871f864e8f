// backends/common/refine_layout.cpp: puts each loop's exit test last, and replaces a jump to a small block by a copy of
// it. Any order of the blocks is correct. Cost: linear in the blocks times the depth of their loops.
#include "backends/common/refine_layout.h"

namespace nx {
namespace {

constexpr u32 kMostCopiedSteps = 6;
constexpr u32 kMostRotatedBlocks = 32;
constexpr u32 kMostBypasses = 8;

class LayoutRefiner {
 public:
  LayoutRefiner(const MachineFunction& function, Allocation& allocation, Arena& arena)
      : function_(function),
        allocation_(allocation),
        layout_(allocation.layout),
        arena_(arena),
        positions_(arena, allocation.blocks.size()) {}

  void run() {
    move_rare_blocks_last();
    number(0, size());
    for (u32 position = 1; position < size(); ++position) rotate_loop_ending_at(position);
    copy_tails();
  }

 private:
  u32 size() const { return static_cast<u32>(layout_.size()); }
  MachineBlockId after(u32 position) const { return position + 1 < size() ? layout_[position + 1] : MachineBlockId(); }
  bool leads_to(MachineBlockId from, MachineBlockId to) const {
    const std::span<const MachineBlockId> successors = allocation_.successors_of(from);
    return successors.size() == 2 && (successors[0] == to || successors[1] == to);
  }

  // None unless the block is hot and ends in a jump.
  MachineBlockId jump_target(MachineBlockId block) const {
    const bool jumps = Allocation::instr(function_, allocation_.steps_of(block).back()).opcode == kJumpOpcode;
    return jumps && !allocation_.blocks[block].cold ? allocation_.successors_of(block)[0] : MachineBlockId();
  }

  void number(u32 from, u32 to) {
    for (u32 position = from; position < to; ++position) positions_[layout_[position]] = position;
  }

  u8 depth_at(u32 position) const { return allocation_.blocks[layout_[position]].loop_depth; }
  bool goes_to(u32 position, MachineBlockId block) const {
    return leads_to(layout_[position], block) || jump_target(layout_[position]) == block;
  }

  // The number of small blocks from `first` on that carry the paths around the loop before them to its exit. Out of
  // their way, the loop falls into that exit.
  u32 count_bypasses(u32 first) const {
    const MachineBlockId join = jump_target(layout_[first]);
    if (!join || first < 2 || std::max(depth_at(first - 1), depth_at(first - 2)) <= depth_at(first)) return 0;
    const bool is_left_for_join =
        goes_to(first - 1, join) || (depth_at(first - 1) > depth_at(first) && goes_to(first - 2, join));
    for (u32 end = first; is_left_for_join && end < size() && end - first <= kMostBypasses; ++end) {
      const MachineBlockId block = layout_[end];
      if (block == join) return end - first;
      if (jump_target(block) != join || !is_small_block(allocation_, block)) break;
      if (goes_to(first - 1, block) || goes_to(first - 2, block)) break;
    }
    return 0;
  }

  // The allocator has put some blocks for moves after the cold ones.
  void move_rare_blocks_last() {
    ArenaVector<MachineBlockId> common(arena_, size());
    ArenaVector<MachineBlockId> bypasses(arena_);
    ArenaVector<MachineBlockId> cold(arena_);
    for (u32 position = 0, bypasses_left = 0; position < size(); ++position) {
      const MachineBlockId block = layout_[position];
      if (bypasses_left == 0) bypasses_left = count_bypasses(position);
      const bool is_cold = position > 0 && allocation_.blocks[block].cold;
      (bypasses_left > 0 ? bypasses : is_cold ? cold : common).push_back(block);
      bypasses_left -= bypasses_left > 0 ? 1 : 0;
    }
    layout_.assign(common.begin(), common.end());
    layout_.insert(layout_.end(), bypasses.begin(), bypasses.end());
    layout_.insert(layout_.end(), cold.begin(), cold.end());
  }

  // What follows the last exit goes ahead of the header. That exit then falls out of the loop, and branches back.
  void rotate_loop_ending_at(u32 last) {
    const MachineBlockId header = jump_target(layout_[last]);
    const MachineBlockId exit = after(last);
    const u8 depth = allocation_.blocks[layout_[last]].loop_depth;
    if (!header || positions_[header] > last || !exit || allocation_.blocks[exit].loop_depth >= depth) return;
    const u32 first = positions_[header];
    for (u32 position = last; position-- > first && last - position <= kMostRotatedBlocks;) {
      if (!leads_to(layout_[position], exit) || allocation_.blocks[layout_[position]].loop_depth != depth) continue;
      std::rotate(layout_.begin() + first, layout_.begin() + position + 1, layout_.begin() + last + 1);
      return number(first, last + 1);
    }
  }

  // A copy that would have to jump to where its original falls gains nothing.
  bool pays_to_copy(MachineBlockId target, u32 position) const {
    if (!is_small_block(allocation_, target) || allocation_.blocks[target].cold) return false;
    const std::span<const MachineBlockId> successors = allocation_.successors_of(target);
    const auto is_behind = [&](MachineBlockId block) { return positions_[block] <= positions_[target]; };
    if (successors.size() == 1) return successors[0] != after(positions_[target]);
    return successors.empty() || leads_to(target, after(position)) || is_behind(successors[0]) ||
           is_behind(successors[1]);
  }

  void copy_tails() {
    ArenaVector<MachineBlockId> refined(arena_, size());
    ArenaVector<std::pair<MachineBlockId, MachineBlockId>> redirected(arena_);
    for (u32 position = 0; position < size(); ++position) {
      refined.push_back(layout_[position]);
      const MachineBlockId target = jump_target(layout_[position]);
      if (!target || target == after(position) || target == layout_[position] || !pays_to_copy(target, position))
        continue;
      refined.push_back(copy_block(allocation_, target));
      redirected.push_back({layout_[position], refined.back()});
    }
    for (const auto& [from, copy] : redirected)
      allocation_.successors[allocation_.blocks[from].successors.offset] = copy;
    layout_.assign(refined.begin(), refined.end());
    if (!redirected.empty()) drop_unreachable_blocks(allocation_, arena_);
  }

  const MachineFunction& function_;
  Allocation& allocation_;
  std::vector<MachineBlockId>& layout_;
  Arena& arena_;
  SideTable<MachineBlockId, u32> positions_;
};

}  // namespace

bool is_small_block(const Allocation& allocation, MachineBlockId block) {
  return allocation.blocks[block].steps.size <= kMostCopiedSteps && allocation.blocks[block].successors.size <= 2;
}

MachineBlockId copy_block(Allocation& allocation, MachineBlockId block) {
  AllocatedBlock copy = allocation.blocks[block];
  const u32 first = std::exchange(copy.successors.offset, static_cast<u32>(allocation.successors.size()));
  for (u32 index = first; index < first + copy.successors.size; ++index) {
    allocation.successors.push_back(allocation.successors[index]);
  }
  return allocation.blocks.add(copy);
}

void drop_unreachable_blocks(Allocation& allocation, Arena& arena) {
  SideTable<MachineBlockId, bool> is_reached(arena, allocation.blocks.size(), false);
  ArenaVector<MachineBlockId> pending(arena);
  const auto reach = [&](MachineBlockId block) {
    if (!std::exchange(is_reached[block], true)) pending.push_back(block);
  };
  reach(allocation.layout[0]);
  while (!pending.empty()) {
    for (const MachineBlockId successor : allocation.successors_of(pending.pop_back())) reach(successor);
  }
  std::erase_if(allocation.layout, [&](MachineBlockId block) { return !is_reached[block]; });
}

void refine_layout(const MachineFunction& function, Allocation& allocation, Arena& arena) {
  if (allocation.layout.size() > 2) LayoutRefiner(function, allocation, arena).run();
}

}  // namespace nx
