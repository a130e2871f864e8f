// backends/gpu/lower/lowering.h: the passes of prepare.cpp, in their order. Each has a file of its own.
#pragma once

#include "backends/gpu/prepare.h"
#include "ir/analysis/block_order.h"

namespace nx::gpu {

struct Lowering {
  const Module& module;
  const Kernel& kernel;
  const Language& language;
};

// Returns whether a loop needed it.
bool watch_traps(const Lowering& context, Body& body);
// Returns whether the kernel asks which lanes are active.
bool track_lanes(const Lowering& context, Body& body);
Body expand(const Lowering& context, const Body& body);
std::vector<Region> find_regions(const Lowering& context, Body& body);
// These two give the regions their bases in the new body.
Body lower_addresses(const Lowering& context, const Body& body, std::vector<Region>& regions);
Body lower_to_words(const Lowering& context, const Body& body, std::vector<Region>& regions);

// Every region starts at a multiple of this.
inline constexpr u32 kRegionAlignment = 8;
inline constexpr u32 kMostAlignment = 16;

// For each pointer and integer, a power of two up to `most` that divides it, if `most` divides every region's start.
SideTable<ValueId, u32> find_alignments(const Module& module, const Body& body, const BlockOrder& order, Arena& arena,
                                        u32 most = kRegionAlignment);
constexpr u32 alignment_of(i64 number) {
  const u64 bits = static_cast<u64>(number) | kMostAlignment;
  return static_cast<u32>(bits & (~bits + 1));
}

}  // namespace nx::gpu
