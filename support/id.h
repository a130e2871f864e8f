// support/id.h: typed 32-bit ids, and the pools that they index.
#pragma once

#include <span>
#include <utility>
#include <vector>

#include "support/integers.h"

namespace nx {

// The index of a record in a pool. `Tag` only keeps ids of different pools apart. The default id names nothing.
template <typename Tag>
struct Id {
  static constexpr u32 kNone = ~u32{0};
  u32 index = kNone;

  constexpr Id() = default;
  constexpr explicit Id(u32 index) : index(index) {}
  constexpr explicit operator bool() const { return index != kNone; }
  constexpr bool operator==(const Id&) const = default;
  constexpr bool operator<(Id other) const { return index < other.index; }
};

// The ids from `first` up to but not including `last`, for range-based loops.
template <typename IdType>
struct IdRange {
  struct Iterator {
    u32 index;
    IdType operator*() const { return IdType(index); }
    void operator++() { ++index; }
    bool operator==(const Iterator&) const = default;
  };

  u32 first = 0;
  u32 last = 0;

  Iterator begin() const { return {first}; }
  Iterator end() const { return {last}; }
  u32 size() const { return last - first; }
  IdType operator[](u32 position) const { return IdType(first + position); }
};

// Records addressed by id. Adding one may move them all: keep ids across a call that adds, never references.
template <typename IdType, typename Record>
class Pool {
 public:
  template <typename... Arguments>
  IdType add(Arguments&&... arguments) {
    const IdType id = next_id();
    records_.emplace_back(std::forward<Arguments>(arguments)...);
#ifdef NX_ADDRESS_SANITIZER
    // Moving at every step turns a reference that is kept too long from a rare fault into a certain one.
    if (records_.size() < 128) records_.shrink_to_fit();
#endif
    return id;
  }

  Record& operator[](IdType id) { return records_[id.index]; }
  const Record& operator[](IdType id) const { return records_[id.index]; }

  u32 size() const { return static_cast<u32>(records_.size()); }
  bool empty() const { return records_.empty(); }
  IdType next_id() const { return IdType(size()); }
  IdRange<IdType> ids() const { return {0, size()}; }

  // These keep the memory, so a pool that is reused from function to function soon stops allocating.
  void clear() { records_.clear(); }
  void assign(u32 count, const Record& record) { records_.assign(count, record); }
  void resize(u32 count) { records_.resize(count); }
  void reserve(u32 count) { records_.reserve(count); }

  auto begin() { return records_.begin(); }
  auto end() { return records_.end(); }
  auto begin() const { return records_.begin(); }
  auto end() const { return records_.end(); }

 private:
  std::vector<Record> records_;
};

// A fixed run of items in a shared vector.
struct Range {
  u32 offset = 0;
  u32 size = 0;
};

template <typename Item>
Range append_range(std::vector<Item>& items, std::span<const Item> added) {
  const Range range{static_cast<u32>(items.size()), static_cast<u32>(added.size())};
  items.insert(items.end(), added.begin(), added.end());
  return range;
}

template <typename Item>
std::span<const Item> items_in(const std::vector<Item>& items, Range range) {
  return {items.data() + range.offset, range.size};
}

}  // namespace nx
