// regalloc/flow.cpp: numbers blocks and instructions, and finds edges, loops and frequencies.
// Needs: the layout rules of machine_ir.h; a poor layout costs only quality. Cost: linear.
#include "regalloc/flow.h"

#include <bit>

namespace nx {
namespace {

// A block's frequency is its share of its loop's iterations, times eight for each loop around it.
constexpr u32 kFullShare = 256;
constexpr u32 kLeastShare = kFullShare / 8;
constexpr u32 kBitsPerLoop = 3;
constexpr u32 kDeepestWeighedLoop = 6;
constexpr u32 kColdFrequency = 1;
constexpr u32 kMostEarlyInstrs = 40;
constexpr u32 kMostSharedReturnInstrs = 3;
constexpr int kFewestCallClobbers = 8;

void number_blocks(const MachineFunction& function, Arena& arena, Flow& flow) {
  flow.blocks = arena.uninitialized<FlowBlock>(function.layout.size());
  flow.number_of = {arena, function.blocks.size(), kNoIndex};
  const std::span<u32> block_of_instr = arena.uninitialized<u32>(function.instrs.size());
  u32 next = 0;
  for (u32 number = 0; number < function.layout.size(); ++number) {
    const MachineBlockId id = function.layout[number];
    const u32 size = function.blocks[id].instrs.size;
    flow.number_of[id] = number;
    flow.blocks[number] = {id, position_of(next, kBefore), position_of(next + size, kBefore)};
    std::fill_n(block_of_instr.begin() + next, size, number);
    next += size;
    if (!function.blocks[id].cold || number == 0) flow.cold_from = flow.blocks[number].to;
  }
  flow.block_of_instr = block_of_instr.first(next);
}

void link_blocks(const MachineFunction& function, Arena& arena, Flow& flow) {
  ArenaVector<FlowEdge> edges(arena, static_cast<u32>(function.successors.size()));
  const std::span<u32> last_source = arena.array<u32>(flow.blocks.size(), kNoIndex);
  for (u32 number = 0; number < flow.blocks.size(); ++number) {
    const u32 first = edges.size();
    for (const MachineBlockId successor : function.successors_of(flow.blocks[number].id)) {
      const u32 target = flow.number_of[successor];
      if (std::exchange(last_source[target], number) == number) continue;
      edges.push_back({number, target});
      ++flow.blocks[target].in_edges.size;
    }
    flow.blocks[number].out_edges = {first, edges.size() - first};
  }
  flow.edges = edges.items();
  flow.in_edges = arena.uninitialized<u32>(edges.size());
  u32 offset = 0;
  for (FlowBlock& block : flow.blocks) {
    block.in_edges.offset = offset;
    offset += std::exchange(block.in_edges.size, 0);
  }
  for (u32 edge = 0; edge < edges.size(); ++edge) {
    Range& range = flow.blocks[edges[edge].to].in_edges;
    flow.in_edges[range.offset + range.size++] = edge;
  }
}

u32 depth_of(const MachineFunction& function, const Flow& flow, u32 number) {
  const FlowBlock& block = flow.blocks[number];
  return number == 0 || flow.is_cold(block.from) ? 0 : function.blocks[block.id].loop_depth;
}

// A loop of depth d is a longest run of blocks at least that deep.
void find_loops(const MachineFunction& function, Arena& arena, Flow& flow) {
  ArenaVector<FlowLoop> loops(arena);
  u32 open = kNoIndex;
  u32 open_depth = 0;
  const auto close_down_to = [&](u32 depth, Position position) {
    for (; open_depth > depth; --open_depth) {
      loops[open].to = position;
      open = loops[open].parent;
    }
  };
  for (u32 number = 0; number < flow.blocks.size(); ++number) {
    FlowBlock& block = flow.blocks[number];
    const u32 depth = depth_of(function, flow, number);
    close_down_to(depth, block.from);
    for (; open_depth < depth; ++open_depth) {
      loops.push_back({block.from, 0, open, open == kNoIndex ? loops.size() : loops[open].outermost});
      open = loops.size() - 1;
    }
    block.loop = open;
  }
  close_down_to(0, flow.blocks.back().to);
  flow.loops = loops.items();
}

// Branches are taken to be even, except that leaving a loop or entering a cold block takes nothing from the others.
void estimate_frequencies(const MachineFunction& function, Arena& arena, Flow& flow) {
  const std::span<u32> shares = arena.array<u32>(flow.blocks.size(), 0);
  shares[0] = kFullShare;
  for (u32 number = 0; number < flow.blocks.size(); ++number) {
    FlowBlock& block = flow.blocks[number];
    if (flow.is_cold(block.from) || function.blocks[block.id].cold) {
      block.frequency = kColdFrequency;
      continue;
    }
    const u32 depth = depth_of(function, flow, number);
    const bool starts_loop = block.loop != kNoIndex && flow.loops[block.loop].from == block.from;
    const u32 share = starts_loop ? kFullShare : std::clamp(shares[number], kLeastShare, kFullShare);
    block.frequency = share << (kBitsPerLoop * std::min(depth, kDeepestWeighedLoop));
    const auto stays = [&](const FlowEdge& edge) {
      return !flow.is_cold(flow.blocks[edge.to].from) && depth_of(function, flow, edge.to) >= depth;
    };
    const std::span<const FlowEdge> edges = flow.edges_out_of(block);
    const auto ways = static_cast<u32>(std::count_if(edges.begin(), edges.end(), stays));
    for (const FlowEdge& edge : edges) shares[edge.to] += stays(edge) ? share / ways : share;
  }
  for (FlowLoop& loop : flow.loops) {
    const u32 outer = loop.parent == kNoIndex ? kFullShare : flow.loops[loop.parent].frequency;
    loop.frequency = std::min(outer << kBitsPerLoop, kFullShare << (kBitsPerLoop * kDeepestWeighedLoop));
  }
}

bool makes_call(const MachineFunction& function, const FlowBlock& block) {
  const std::span<const MachineInstr> instrs = function.instrs_of(block.id);
  return std::any_of(instrs.begin(), instrs.end(), [&](const MachineInstr& instr) {
    return std::popcount(function.clobber_sets[instr.clobbers].mask(RegClass::Int)) >= kFewestCallClobbers;
  });
}

// Other paths may lead to it too.
bool is_short_return(const MachineFunction& function, const Flow& flow, const FlowBlock& block) {
  return block.out_edges.size == 0 && !flow.is_cold(block.from) &&
         instr_at(block.to - block.from) <= kMostSharedReturnInstrs && !makes_call(function, block);
}

// Forward, the blocks that can be reached early; then backward, those of them that lead to a return.
void find_early_exits(const MachineFunction& function, Flow& flow) {
  const auto comes_early = [&](u32 edge) { return flow.blocks[flow.edges[edge].from].is_early_exit; };
  u32 instrs_left = kMostEarlyInstrs;
  for (FlowBlock& block : flow.blocks) {
    const std::span<const u32> ways_in = flow.edges_into(block);
    const u32 size = instr_at(block.to - block.from);
    block.is_early_exit = size <= instrs_left && block.loop == kNoIndex && !flow.is_cold(block.from) &&
                          std::all_of(ways_in.begin(), ways_in.end(), comes_early) && !makes_call(function, block);
    if (block.is_early_exit) instrs_left -= size;
    if (!flow.blocks[0].is_early_exit) return;
  }
  for (auto block = flow.blocks.rbegin(); block != flow.blocks.rend(); ++block) {
    if (!block->is_early_exit || block->out_edges.size == 0) continue;
    block->is_early_exit = false;
    for (const FlowEdge& edge : flow.edges_out_of(*block)) {
      FlowBlock& next = flow.blocks[edge.to];
      next.is_early_exit |= is_short_return(function, flow, next);
      block->is_early_exit |= next.is_early_exit;
    }
  }
}

}  // namespace

Position Flow::loop_entry_between(Position after, Position position) const {
  Position entry = kNever;
  for (u32 loop = block_at(position).loop; loop != kNoIndex && loops[loop].from > after; loop = loops[loop].parent) {
    entry = loops[loop].from;
  }
  return entry;
}

Flow analyze_flow(const MachineFunction& function, AllocationEffort effort, Arena& arena) {
  Flow flow;
  number_blocks(function, arena, flow);
  link_blocks(function, arena, flow);
  find_loops(function, arena, flow);
  estimate_frequencies(function, arena, flow);
  if (effort == AllocationEffort::Thorough) find_early_exits(function, flow);
  return flow;
}

}  // namespace nx
