// regalloc/occupancy.h: one bit for each register at each position, set where the register is taken.
// Asking whether an interval fits is then a few word operations, however many other intervals are in a hole.
#pragma once

#include <bit>

#include "regalloc/flow.h"

namespace nx {

class Occupancy {
 public:
  Occupancy() = default;
  Occupancy(Arena& arena, u32 instr_count, u32 class_count)
      : stride_(class_count * kRegsPerClass),
        words_(arena.array<u64>(size_t{stride_} * (position_of(instr_count, kBefore) / kWordBits + 1), 0).data()),
        size_(size_t{stride_} * (position_of(instr_count, kBefore) / kWordBits + 1)) {}

  Occupancy copy(Arena& arena) const {
    Occupancy result = *this;
    result.words_ = arena.copy<u64>({words_, size_}).data();
    return result;
  }

  void take(const RegSet& set, Position position) {
    u64* row = &word(0, position / kWordBits);
    for (u32 reg_class = 0; reg_class * kRegsPerClass < stride_; ++reg_class, row += kRegsPerClass) {
      for (u32 mask = set.masks[reg_class]; mask != 0; mask &= mask - 1) {
        row[std::countr_zero(mask)] |= u64{1} << position % kWordBits;
      }
    }
  }

  // In these, `reg` is a `reg_index` and the positions from `from` up to `to` are not none.
  void take(u32 reg, Position from, Position to) {
    for_each_word(from, to, [&](u32 index, u64 mask) { word(reg, index) |= mask; });
  }
  void release(u32 reg, Position from, Position to) {
    for_each_word(from, to, [&](u32 index, u64 mask) { word(reg, index) &= ~mask; });
  }
  // The first taken position among them, or `kNever`.
  Position first_taken(u32 reg, Position from, Position to) const {
    u32 index = from / kWordBits;
    u64 bits = word(reg, index) & ~u64{0} << from % kWordBits;
    while (bits == 0) {
      if (++index * kWordBits >= to) return kNever;
      bits = word(reg, index);
    }
    const Position found = index * kWordBits + std::countr_zero(bits);
    return found < to ? found : kNever;
  }

  // The part of a range that lies in the word where it starts. That answers most questions about it.
  struct Glance {
    const u64* words;  // by `reg_index`
    u64 mask;
    Position start;
    Position end;

    Position first_taken(u32 reg) const {
      const u64 bits = words[reg] & mask;
      return bits == 0 ? kNever : start + std::countr_zero(bits);
    }
  };
  Glance glance(Position from, Position to) const {
    const Position start = from / kWordBits * kWordBits;
    const Position end = std::min(to, start + kWordBits);
    return {&word(0, from / kWordBits), low_mask(end - start) & ~u64{0} << from % kWordBits, start, end};
  }

  bool is_taken(u32 reg, Position position) const {
    return (word(reg, position / kWordBits) >> position % kWordBits & 1) != 0;
  }

 private:
  static constexpr u32 kWordBits = 64;

  u64& word(u32 reg, u32 index) const { return words_[size_t{index} * stride_ + reg]; }

  template <typename Action>
  static void for_each_word(Position from, Position to, Action action) {
    const u32 last = (to - 1) / kWordBits;
    u64 mask = ~u64{0} << from % kWordBits;
    for (u32 index = from / kWordBits; index < last; ++index, mask = ~u64{0}) action(index, mask);
    action(last, mask & low_mask((to - 1) % kWordBits + 1));
  }

  u32 stride_ = 0;  // all registers' words for one stretch of code lie together
  u64* words_ = nullptr;
  size_t size_ = 0;
};

}  // namespace nx
