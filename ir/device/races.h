// ir/device/races.h: finds data races in shared and global memory.
//
// Two accesses race if they touch one byte from different threads, one of them writes, they are not both atomic, and
// no barrier orders them. For each word, or byte if need be, it remembers the last plain write and two other accesses
// that nothing orders. That is enough: whichever thread comes next, one of those two is another thread's.
// Source: Flanagan and Freund, "FastTrack", with a block's barriers in place of vector clocks.
#pragma once

#include <optional>
#include <vector>

#include "ir/device/thread.h"

namespace nx::device {

enum class AccessKind : u8 { None, Read, Write, Atomic };

struct MemoryAccess {
  u64 thread : 56 = 0;  // in the whole grid
  AccessKind kind : 8 = AccessKind::None;
  u32 time = 0;
  SiteId site;
};

// What has happened to one region.
struct AccessHistory {
  struct Cell {
    MemoryAccess write;
    std::array<MemoryAccess, 2> others;
  };
  u32 cell_bytes = 4;
  std::vector<Cell> cells;  // as far as anything has been touched
};

class RaceDetector {
 public:
  // `first_thread` is the block's first, in the whole grid.
  void start_block(u64 first_thread, u32 thread_count, u32 lanes);
  void order_block(bool shared, bool global);
  void order_lanes(u32 first_of_subgroup, u64 mask);

  // Gives an earlier access that this one races with.
  std::optional<MemoryAccess> record(AccessHistory& history, AddressSpace space, u64 offset, u64 size,
                                     const DeviceThread& thread, AccessKind kind);

 private:
  bool is_ordered(const MemoryAccess& earlier, const MemoryAccess& later, AddressSpace space) const;
  std::optional<MemoryAccess> record_in(AccessHistory::Cell& cell, const MemoryAccess& access,
                                        AddressSpace space) const;

  u64 first_thread_ = 0;
  u32 thread_count_ = 0;
  u32 lanes_ = 0;
  u32 time_ = 0;  // how many barriers of any kind the block has passed
  u32 shared_barrier_ = 0;
  u32 global_barrier_ = 0;
  std::vector<u32> lane_barriers_;  // for each thread and each lane of its subgroup; empty before the first
};

}  // namespace nx::device
