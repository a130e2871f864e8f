#include "ir/device/races.h"

namespace nx::device {
namespace {

void track_single_bytes(AccessHistory& history) {
  std::vector<AccessHistory::Cell> cells;
  cells.reserve(history.cells.size() * history.cell_bytes);
  for (const AccessHistory::Cell& cell : history.cells) cells.insert(cells.end(), history.cell_bytes, cell);
  history = {1, std::move(cells)};
}

}  // namespace

void RaceDetector::start_block(u64 first_thread, u32 thread_count, u32 lanes) {
  first_thread_ = first_thread;
  thread_count_ = thread_count;
  lanes_ = lanes;
  time_ = shared_barrier_ = global_barrier_ = 0;
  lane_barriers_.clear();
}

void RaceDetector::order_block(bool shared, bool global) {
  ++time_;
  if (shared) shared_barrier_ = time_;
  if (global) global_barrier_ = time_;
}

void RaceDetector::order_lanes(u32 first_of_subgroup, u64 mask) {
  ++time_;
  lane_barriers_.resize(size_t{thread_count_} * lanes_);
  for (u32 lane = 0; lane < lanes_; ++lane) {
    for (u32 other = 0; other < lanes_ && (mask >> lane & 1) != 0; ++other) {
      if ((mask >> other & 1) != 0) lane_barriers_[size_t{first_of_subgroup + lane} * lanes_ + other] = time_;
    }
  }
}

bool RaceDetector::is_ordered(const MemoryAccess& earlier, const MemoryAccess& later, AddressSpace space) const {
  if (earlier.kind == AccessKind::None || earlier.thread == later.thread) return true;
  if (earlier.thread < first_thread_) return false;
  if (earlier.time < (space == AddressSpace::Shared ? shared_barrier_ : global_barrier_)) return true;
  const u64 first = earlier.thread - first_thread_;
  const u64 second = later.thread - first_thread_;
  if (lane_barriers_.empty() || first / lanes_ != second / lanes_) return false;
  return earlier.time < lane_barriers_[second * lanes_ + first % lanes_];
}

std::optional<MemoryAccess> RaceDetector::record(AccessHistory& history, AddressSpace space, u64 offset, u64 size,
                                                 const DeviceThread& thread, AccessKind kind) {
  if ((offset | size) % history.cell_bytes != 0) track_single_bytes(history);
  const u64 end = (offset + size) / history.cell_bytes;
  if (end > history.cells.size()) history.cells.resize(end);
  MemoryAccess access{.kind = kind, .time = time_, .site = thread.site()};
  access.thread = first_thread_ + thread.index;
  for (u64 cell = offset / history.cell_bytes; cell < end; ++cell) {
    if (const std::optional<MemoryAccess> other = record_in(history.cells[cell], access, space)) return other;
  }
  return std::nullopt;
}

std::optional<MemoryAccess> RaceDetector::record_in(AccessHistory::Cell& cell, const MemoryAccess& access,
                                                    AddressSpace space) const {
  if (!is_ordered(cell.write, access, space)) return cell.write;
  for (const MemoryAccess& other : cell.others) {
    if (other.kind != access.kind && !is_ordered(other, access, space)) return other;
  }
  if (access.kind == AccessKind::Write) {
    cell = {access};
    return std::nullopt;
  }
  // What is ordered before this access may still race with a later block, unless this one would too.
  const auto is_replaced = [&](const MemoryAccess& other) {
    return other.kind == AccessKind::None || (other.kind == access.kind && is_ordered(other, access, space));
  };
  cell.others[is_replaced(cell.others[0]) ? 0 : 1] = access;
  return std::nullopt;
}

}  // namespace nx::device
