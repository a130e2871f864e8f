// regalloc/flow.h: a machine function's control flow as the allocator sees it: blocks numbered in layout order, a
// position for each moment of each instruction, loops as runs of positions, and a guess at how often each block runs.
#pragma once

#include "regalloc/allocator.h"

namespace nx {

// Four to an instruction. The moves ahead of it read at `Before` and write at `Use`, all at once.
using Position = u32;
enum Moment : u32 { kBefore, kUse, kClobber, kDefine, kMomentCount };

constexpr Position kNever = ~Position{0};
constexpr u32 kNoIndex = ~u32{0};

constexpr Position position_of(u32 instr, Moment moment) { return instr * kMomentCount + moment; }
constexpr u32 instr_at(Position position) { return position / kMomentCount; }
constexpr Moment moment_at(Position position) { return static_cast<Moment>(position % kMomentCount); }
constexpr Position at_moment(Position position, Moment moment) { return position_of(instr_at(position), moment); }

struct FlowEdge {
  u32 from = 0;
  u32 to = 0;
};

struct FlowBlock {
  MachineBlockId id;
  Position from = 0;
  Position to = 0;
  u32 loop = kNoIndex;  // the innermost; cold blocks are in none
  u32 frequency = 0;
  bool is_early_exit = false;  // on a short way from the entry to a return, with no call or loop
  Range out_edges;             // in `Flow::edges`, without repeats
  Range in_edges;              // in `Flow::in_edges`, earliest source first
};

struct FlowLoop {
  Position from = 0;
  Position to = 0;
  u32 parent = kNoIndex;
  u32 outermost = 0;
  u32 frequency = 0;  // of its first block
};

struct Flow {
  std::span<FlowBlock> blocks;
  std::span<FlowLoop> loops;
  std::span<FlowEdge> edges;
  std::span<u32> in_edges;
  std::span<u32> block_of_instr;
  SideTable<MachineBlockId, u32> number_of;
  Position cold_from = 0;  // where the run of cold blocks at the end starts

  u32 instr_count() const { return static_cast<u32>(block_of_instr.size()); }
  u32 block_number_at(Position position) const { return block_of_instr[instr_at(position)]; }
  const FlowBlock& block_at(Position position) const { return blocks[block_number_at(position)]; }
  bool is_cold(Position position) const { return position >= cold_from; }
  std::span<const u32> edges_into(const FlowBlock& block) const {
    return in_edges.subspan(block.in_edges.offset, block.in_edges.size);
  }
  std::span<const FlowEdge> edges_out_of(const FlowBlock& block) const {
    return edges.subspan(block.out_edges.offset, block.out_edges.size);
  }
  // The start of the outermost loop that holds `position` and starts after `after`, or `kNever`.
  Position loop_entry_between(Position after, Position position) const;
};

Flow analyze_flow(const MachineFunction& function, AllocationEffort effort, Arena& arena);

}  // namespace nx
