// regalloc/position_queue.h: numbered things that wait for a position. Equal positions come out by number.
#pragma once

#include "regalloc/flow.h"

namespace nx {

class PositionQueue {
 public:
  struct Entry {
    Position position;
    u32 item;
  };

  explicit PositionQueue(Arena& arena) : heap_(arena) {}

  void push(Position position, u32 item) {
    heap_.push_back(u64{position} << 32 | item);
    std::push_heap(heap_.begin(), heap_.end(), is_later);
  }
  Entry pop() {
    std::pop_heap(heap_.begin(), heap_.end(), is_later);
    const u64 key = heap_.pop_back();
    return {static_cast<Position>(key >> 32), static_cast<u32>(key)};
  }
  // `kNever` if nothing waits.
  Position earliest() const { return heap_.empty() ? kNever : static_cast<Position>(heap_[0] >> 32); }

 private:
  static constexpr auto is_later = [](u64 a, u64 b) { return a > b; };

  ArenaVector<u64> heap_;
};

}  // namespace nx
