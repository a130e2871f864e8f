// support/arena.h: scratch memory that is handed out by bumping a pointer and taken back all at once.
#pragma once

#include <algorithm>
#include <memory>
#include <span>
#include <type_traits>
#include <vector>

#include "support/integers.h"

namespace nx {

class Arena {
 public:
  // `count` copies of `initial`, valid until `reset`.
  template <typename Item>
  std::span<Item> array(size_t count, const Item& initial = Item{}) {
    const std::span<Item> items = uninitialized<Item>(count);
    std::uninitialized_fill(items.begin(), items.end(), initial);
    return items;
  }

  template <typename Item>
  std::span<Item> copy(std::span<const Item> original) {
    const std::span<Item> items = uninitialized<Item>(original.size());
    std::uninitialized_copy(original.begin(), original.end(), items.begin());
    return items;
  }

  template <typename Item>
  std::span<Item> uninitialized(size_t count) {
    static_assert(std::is_trivially_destructible_v<Item> && alignof(Item) <= kAlignment);
#ifdef NX_ADDRESS_SANITIZER
    // Only with a block for each array does the sanitizer see an overrun, or a use after `reset`.
    void* start = chunks_.emplace_back(std::make_unique_for_overwrite<u8[]>(count * sizeof(Item))).get();
#else
    const size_t size = align_up(count * sizeof(Item), kAlignment);
    if (size > left_) grow(size);
    void* start = next_;
    next_ += size;
    left_ -= size;
#endif
    return {static_cast<Item*>(start), count};
  }

  // Keeps the largest chunk for the next user.
  void reset();

 private:
  static constexpr size_t kAlignment = 16;

  void grow(size_t size);

  std::vector<std::unique_ptr<u8[]>> chunks_;
  size_t last_chunk_size_ = 0;
  u8* next_ = nullptr;
  size_t left_ = 0;
};

// A dense side table: one item for each id of a pool, as large as the pool was when the table was made.
template <typename IdType, typename Item>
class SideTable {
 public:
  SideTable() = default;
  SideTable(Arena& arena, u32 count, const Item& initial = Item{}) : items_(arena.array<Item>(count, initial)) {}

  Item& operator[](IdType id) { return items_[id.index]; }
  const Item& operator[](IdType id) const { return items_[id.index]; }
  bool covers(IdType id) const { return id.index < items_.size(); }

 private:
  std::span<Item> items_;
};

// A growable array in an arena. Growing leaves the old items where they were, so references stay readable.
template <typename Item>
class ArenaVector {
 public:
  explicit ArenaVector(Arena& arena, u32 capacity = 0) : arena_(&arena), room_(arena.uninitialized<Item>(capacity)) {}

  void push_back(const Item& item) {
    if (size_ == room_.size()) grow();
    std::construct_at(&room_[size_++], item);
  }
  Item pop_back() { return room_[--size_]; }
  void truncate(u32 size) { size_ = size; }
  void clear() { size_ = 0; }

  Item& operator[](size_t position) { return items()[position]; }
  const Item& operator[](size_t position) const { return items()[position]; }
  Item& back() { return room_[size_ - 1]; }
  u32 size() const { return size_; }
  bool empty() const { return size_ == 0; }
  Item* begin() const { return room_.data(); }
  Item* end() const { return room_.data() + size_; }
  std::span<Item> items() const { return room_.first(size_); }

 private:
  void grow() {
    const std::span<Item> larger = arena_->uninitialized<Item>(std::max<size_t>(8, 2 * room_.size()));
    std::uninitialized_copy(begin(), end(), larger.begin());
    room_ = larger;
  }

  Arena* arena_;
  std::span<Item> room_;
  u32 size_ = 0;
};

}  // namespace nx
