// regalloc/global_ranges.cpp: backward dataflow for 64 values at a time, over just the blocks where one of them is
// live. Needs: definitions that dominate their uses. Cost: the pairs of a block and a value live in it, over up to 64;
// memory is a few words a block, never blocks times values.
#include "regalloc/global_ranges.h"

#include "support/check.h"

namespace nx {
namespace {

constexpr u32 kBatchSize = 64;

template <typename Action>
void for_each_bit(u64 mask, Action action) {
  for (; mask != 0; mask &= mask - 1) action(static_cast<u32>(std::countr_zero(mask)));
}

struct DistantUse {
  u32 block;
  Position end;
  u32 bit;
};

class BatchSolver {
 public:
  BatchSolver(const Flow& flow, Liveness& liveness, Arena& arena)
      : flow_(flow),
        liveness_(liveness),
        arena_(arena),
        sets_(arena.array<BlockSets>(flow.blocks.size())),
        touched_(arena, static_cast<u32>(flow.blocks.size())),
        pending_(arena),
        found_(arena) {}

  // Bit n stands for `values[n]`.
  void solve(std::span<const u32> values, std::span<const DistantUse> uses) {
    for (u32 bit = 0; bit < values.size(); ++bit) {
      touch(flow_.block_number_at(liveness_.values[values[bit]].home.from)).defined |= u64{1} << bit;
    }
    for (const DistantUse& use : uses) add_live_in(use.block, u64{1} << use.bit);
    propagate();
    NX_CHECK(sets_[0].live_in == 0);
    std::sort(touched_.begin(), touched_.end());
    find_ranges(values, uses);
    distribute_ranges(values);
    for (const u32 block : touched_) sets_[block] = {};
    touched_.clear();
  }

 private:
  struct BlockSets {
    u64 live_in = 0;
    u64 live_out = 0;
    u64 defined = 0;
    bool touched = false;
    bool pending = false;
  };

  BlockSets& touch(u32 block) {
    if (!std::exchange(sets_[block].touched, true)) touched_.push_back(block);
    return sets_[block];
  }

  void add_live_in(u32 block, u64 mask) {
    BlockSets& sets = touch(block);
    if ((mask & ~sets.live_in) == 0) return;
    sets.live_in |= mask;
    if (std::exchange(sets.pending, true)) return;
    pending_.push_back(block);
    std::push_heap(pending_.begin(), pending_.end());
  }

  // Taking the last block first lets the whole batch travel together.
  void propagate() {
    while (!pending_.empty()) {
      std::pop_heap(pending_.begin(), pending_.end());
      const u32 block = pending_.pop_back();
      sets_[block].pending = false;
      for (const u32 edge : flow_.edges_into(flow_.blocks[block])) {
        const u32 source = flow_.edges[edge].from;
        sets_[source].live_out |= sets_[block].live_in;
        add_live_in(source, sets_[block].live_in & ~sets_[source].defined);
      }
    }
  }

  // Only the values whose liveness changes in a block cost anything there.
  void find_ranges(std::span<const u32> values, std::span<const DistantUse> uses) {
    std::array<Position, kBatchSize> starts{};
    std::array<Position, kBatchSize> ends{};
    u64 open = 0;
    Position open_to = 0;
    const auto close_open = [&](u64 mask) {
      for_each_bit(mask, [&](u32 bit) { found_.push_back({starts[bit], open_to, bit}); });
      open &= ~mask;
    };
    auto use = uses.begin();
    for (const u32 number : touched_) {
      const FlowBlock& block = flow_.blocks[number];
      const BlockSets& sets = sets_[number];
      close_open(open_to == block.from ? open & ~sets.live_in : open);
      for_each_bit(sets.live_in & ~open, [&](u32 bit) { starts[bit] = ends[bit] = block.from; });
      for_each_bit(sets.defined, [&](u32 bit) {
        starts[bit] = liveness_.values[values[bit]].home.from;
        ends[bit] = liveness_.values[values[bit]].home.to;
      });
      for (; use != uses.end() && use->block == number; ++use) ends[use->bit] = std::max(ends[use->bit], use->end);
      for_each_bit((sets.live_in | sets.defined) & ~sets.live_out, [&](u32 bit) {
        found_.push_back({starts[bit], ends[bit], bit});
      });
      open = sets.live_out;
      open_to = block.to;
    }
    close_open(open);
  }

  void distribute_ranges(std::span<const u32> values) {
    std::array<u32, kBatchSize> counts{};
    for (const LiveRange& range : found_) ++counts[range.value];
    for (u32 bit = 0; bit < values.size(); ++bit) {
      liveness_.values[values[bit]].ranges = arena_.uninitialized<LiveRange>(std::exchange(counts[bit], 0));
    }
    for (const LiveRange& range : found_) {
      const u32 value = values[range.value];
      liveness_.values[value].ranges[counts[range.value]++] = {range.from, range.to, value};
    }
    found_.clear();
  }

  const Flow& flow_;
  Liveness& liveness_;
  Arena& arena_;
  std::span<BlockSets> sets_;
  ArenaVector<u32> touched_;
  ArenaVector<u32> pending_;      // a heap
  ArenaVector<LiveRange> found_;  // with the bit in place of the value
};

}  // namespace

void find_global_ranges(const Flow& flow, std::span<const u32> distant_uses, Liveness& liveness, Arena& arena) {
  if (distant_uses.empty()) return;
  // Batches follow the order of definition, so the values of one tend to be live in the same blocks.
  const std::span<u32> use_counts = arena.array<u32>(liveness.values.size(), 0);
  for (const u32 use : distant_uses) ++use_counts[liveness.mentions[use].value];
  const std::span<u32> ranks = arena.uninitialized<u32>(liveness.values.size());
  ArenaVector<u32> globals(arena, static_cast<u32>(distant_uses.size()));
  ArenaVector<u32> batch_ends(arena);  // of its uses: each starts as the batch's start, and advances as they are placed
  u32 total = 0;
  for (u32 value = 0; value < use_counts.size(); ++value) {
    if (use_counts[value] == 0) continue;
    if (globals.size() % kBatchSize == 0) batch_ends.push_back(total);
    total += use_counts[value];
    ranks[value] = globals.size();
    globals.push_back(value);
  }
  const std::span<DistantUse> uses = arena.uninitialized<DistantUse>(total);
  for (const u32 use : distant_uses) {
    const Mention& mention = liveness.mentions[use];
    const u32 rank = ranks[mention.value];
    uses[batch_ends[rank / kBatchSize]++] = {flow.block_number_at(mention.at), mention.end(), rank % kBatchSize};
  }
  BatchSolver solver(flow, liveness, arena);
  for (u32 batch = 0; batch < batch_ends.size(); ++batch) {
    const u32 first_value = batch * kBatchSize;
    const u32 first_use = batch == 0 ? 0 : batch_ends[batch - 1];
    solver.solve(globals.items().subspan(first_value, std::min(kBatchSize, globals.size() - first_value)),
                 uses.subspan(first_use, batch_ends[batch] - first_use));
  }
}

}  // namespace nx
