// frontend/check/key_map.h: a hash table from 64-bit keys to ids or numbers. It cannot be iterated, so nothing can come
// to depend on its order.
#pragma once

#include <utility>
#include <vector>

#include "support/id.h"

namespace nx::front {

template <typename First, typename Second>
u64 pair_key(Id<First> first, Id<Second> second) {
  return u64{first.index} << 32 | second.index;
}

// `Value` is an id. A key may be a hash that several values share; `matches` then tells them apart.
template <typename Value>
class KeyMap {
 public:
  template <typename Predicate>
  Value find(u64 key, Predicate matches) const {
    for (size_t at = first_slot(key); slots_[at].value; at = next_slot(at)) {
      if (slots_[at].key == key && matches(slots_[at].value)) return slots_[at].value;
    }
    return {};
  }

  Value find(u64 key) const {
    return find(key, [](Value) { return true; });
  }

  void add(u64 key, Value value) {
    if (2 * ++count_ > slots_.size()) {
      for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(4 * slots_.size()))) {
        if (slot.value) place(slot);
      }
    }
    place({key, value});
  }

 private:
  struct Slot {
    u64 key = 0;
    Value value;
  };

  size_t first_slot(u64 key) const { return (hash_combine(key >> 32, key) >> 32) & (slots_.size() - 1); }
  size_t next_slot(size_t at) const { return (at + 1) & (slots_.size() - 1); }
  void place(const Slot& slot) {
    size_t at = first_slot(slot.key);
    while (slots_[at].value) at = next_slot(at);
    slots_[at] = slot;
  }

  std::vector<Slot> slots_ = std::vector<Slot>(64);
  size_t count_ = 0;
};

}  // namespace nx::front
