// backends/common/block_layout.cpp: the nested reverse postorder, with the cold blocks moved to its end.
// A block is cold if it is marked so, if every way on from it traps, or if every way to it is cold. Cost: near linear.
#include "backends/common/block_layout.h"

#include "ir/analysis/loops.h"

namespace nx {
namespace {

constexpr u32 kDeepestLoop = 255;

bool ends_the_program(const Body& body, BlockId block) {
  const Op op = body[body.terminator(block)].op;
  return op == Op::Trap || op == Op::Unreachable;
}

// A loop's header is still hot when its latch is asked, so a loop that only a trap ends stays hot.
void mark_ways_to_traps(const Body& body, const BlockOrder& order, BlockLayout& layout) {
  const auto is_cold = [&](BlockId block) { return layout.places[block].is_cold; };
  for (u32 position = order.size(); position-- > 1;) {
    const BlockId block = order.blocks()[position];
    const std::span<const BlockId> successors = body.successors(block);
    layout.places[block].is_cold =
        successors.empty() ? ends_the_program(body, block) : std::all_of(successors.begin(), successors.end(), is_cold);
  }
}

void spread_coldness(const Body& body, const BlockOrder& order, BlockLayout& layout) {
  for (const BlockId block : order.blocks().subspan(1)) {
    const auto is_hot_way_in = [&](BlockId from) {
      return order.position(from) < order.position(block) && !layout.places[from].is_cold;
    };
    const std::span<const BlockId> predecessors = body.predecessors(block);
    if (body[block].is_cold || std::none_of(predecessors.begin(), predecessors.end(), is_hot_way_in)) {
      layout.places[block].is_cold = true;
    }
  }
}

}  // namespace

BlockLayout lay_out_blocks(const Body& body, Arena& arena) {
  const BlockOrder order(body, arena);
  const LoopForest loops(body, order, arena);
  BlockLayout layout{.places = {arena, body.block_ids().size()}};
  mark_ways_to_traps(body, order, layout);
  spread_coldness(body, order, layout);

  ArenaVector<BlockId> placed(arena, order.size());
  for (const bool is_cold : {false, true}) {
    for (const BlockId block : loops.nested_order()) {
      BlockPlace& place = layout.places[block];
      if (place.is_cold != is_cold) continue;
      if (const LoopId loop = loops.loop_of(block)) place.loop = loops[loop].header;
      place.loop_depth = static_cast<u8>(std::min(loops.depth(block), kDeepestLoop));
      place.is_reachable = true;
      placed.push_back(block);
    }
  }
  layout.order = placed.items();
  return layout;
}

}  // namespace nx
