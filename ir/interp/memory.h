// ir/interp/memory.h: the interpreted program's address space.
//
// Every global, stack slot and mapping is a region of its own. The high bits of an address number a cell in one table,
// and a region takes enough cells to leave a gap after it. So a check is one lookup, and a stray pointer hits nothing.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "ir/module.h"

namespace nx::interp {

inline constexpr u64 kPageSize = 4096;

enum class Access : u8 { None, Read, Write };  // each allows those before it
enum class RegionKind : u8 { Nothing, Code, Global, Stack, Mapping, Heap, Arguments };

struct Region {
  u64 begin = 0;
  u64 readable = 0;  // how much can be read with no further question
  u64 writable = 0;
  u8* bytes = nullptr;
  u64 size = 0;
  u32 owner = 0;  // the global's number, or that of the stack slot's function
  RegionKind kind = RegionKind::Nothing;
  bool is_live = false;
};

class Memory {
 public:
  explicit Memory(const Module& module);
  ~Memory();
  Memory(const Memory&) = delete;
  Memory& operator=(const Memory&) = delete;

  // These three give the address, or 0 if there is no room. With `add`, the bytes stay the caller's.
  u64 add(RegionKind kind, u32 owner, u8* bytes, u64 size, Access access, u64 alignment = 1);
  u64 add_zeroed(RegionKind kind, u32 owner, u64 size, Access access, u64 alignment = 1);
  // Takes over pages that the host has mapped.
  u64 add_mapping(u8* pages, u64 size, Access access, u64 alignment = 1);
  void remove(u64 begin);

  // For pages of one mapping; false for any others.
  bool protect(u64 address, u64 size, Access access);
  bool unmap(u64 address, u64 size);

  // Where these bytes are, or null if the access is not allowed. `size` is not 0.
  u8* place(u64 address, u64 size, Access access) const {
    const Region& region = region_at(address);
    const u64 offset = address - region.begin;
    const u64 limit = access == Access::Write ? region.writable : region.readable;
    if (offset < limit && size <= limit - offset) [[likely]]
      return region.bytes + offset;
    return place_by_page(region, offset, size, access);
  }
  // Why `place` refuses.
  std::string explain(u64 address, u64 size, Access access) const;

  // Up to the zero byte; nothing if that cannot be reached.
  std::optional<std::string> read_string(u64 address) const;
  bool read(u64 address, void* to, u64 size) const;
  bool write(u64 address, const void* from, u64 size);

 private:
  struct Mapping {
    std::vector<Access> pages;  // empty while all are alike
    std::vector<bool> is_unmapped;
  };

  const Region& region_at(u64 address) const {
    const u64 cell = address >> cell_bits_;
    return cells_[cell < cell_count_ ? cell : 0];
  }
  u8* place_by_page(const Region& region, u64 offset, u64 size, Access access) const;
  u64 cells_for(u64 size) const;
  u64 take_cells(u64 count, u64 alignment);
  void set_region(const Region& region);
  std::string describe(const Region& region) const;

  const Module& module_;
  u32 cell_bits_;
  u64 most_cells_;
  u64 cell_count_ = 0;
  std::vector<Region> cells_;
  std::deque<u32> free_single_cells_;
  std::map<u64, std::deque<u32>> free_runs_;  // by length
  std::map<u64, Mapping> mappings_;           // by address
  std::vector<void*> allocations_;
};

}  // namespace nx::interp
