// support/list_pool.h: many small growable lists in one vector, so that records stay fixed in size and copyable.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "support/integers.h"

namespace nx {

struct List {
  u32 offset = 0;
  u32 size = 0;
  u32 capacity = 0;
};

// Growing any list may move them all, which ends the life of every span into the pool.
template <typename Item>
class ListPool {
 public:
  std::span<Item> operator[](const List& list) { return {items_.data() + list.offset, list.size}; }
  std::span<const Item> operator[](const List& list) const { return {items_.data() + list.offset, list.size}; }

  void push(List& list, Item item) {
    if (list.size == list.capacity) reserve(list, std::max(2U, 2 * list.capacity));
    items_[list.offset + list.size++] = item;
  }

  // Keeps the order of the other items.
  void erase(List& list, u32 position) {
    const auto first = items_.begin() + list.offset;
    std::copy(first + position + 1, first + list.size, first + position);
    --list.size;
  }

  // The old place is not reused before `clear`; doubling bounds that waste.
  void reserve(List& list, u32 capacity) {
    if (capacity <= list.capacity) return;
    if (used_ + capacity > items_.size()) items_.resize(2 * size_t{used_ + capacity});
#ifdef NX_ADDRESS_SANITIZER
    // As in Pool: a span that is kept too long must fault every time.
    if (items_.size() < 1024) items_ = std::vector<Item>(items_);
#endif
    std::copy_n(items_.begin() + list.offset, list.size, items_.begin() + used_);
    list.offset = used_;
    list.capacity = capacity;
    used_ += capacity;
  }

  void clear() { used_ = 0; }

 private:
  std::vector<Item> items_;
  u32 used_ = 0;
};

}  // namespace nx
