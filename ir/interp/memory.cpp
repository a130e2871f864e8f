#include "ir/interp/memory.h"

#include <fmt/core.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstring>

namespace nx::interp {
namespace {

// Addresses have 47 bits as on Linux, or 32 on wasm32.
constexpr u32 kWideCellBits = 24, kNarrowCellBits = 12;
constexpr u64 kWideCells = u64{1} << 23, kNarrowCells = u64{1} << 20;
// No region starts below these, which keeps null far away, and the devices of a bare board too.
constexpr u64 kWideFirstAddress = u64{1} << 32, kNarrowFirstAddress = u64{1} << 16;
constexpr u64 kSmallestGap = 1024;
// A freed cell waits for this many others, so that a dangling pointer is likely to be caught.
constexpr size_t kQuarantine = 256;

bool is_narrow(const Module& module) { return module.target.arch == Arch::Wasm; }

}  // namespace

Memory::Memory(const Module& module)
    : module_(module),
      cell_bits_(is_narrow(module) ? kNarrowCellBits : kWideCellBits),
      most_cells_(is_narrow(module) ? kNarrowCells : kWideCells),
      cell_count_((is_narrow(module) ? kNarrowFirstAddress : kWideFirstAddress) >> cell_bits_),
      cells_(cell_count_) {}

Memory::~Memory() {
  for (const auto& [begin, mapping] : mappings_) munmap(region_at(begin).bytes, region_at(begin).size);
  for (void* allocation : allocations_) std::free(allocation);
}

u64 Memory::cells_for(u64 size) const { return ((size + kSmallestGap) >> cell_bits_) + 1; }

u64 Memory::take_cells(u64 count, u64 alignment) {
  const u64 cell_alignment = std::max<u64>(alignment >> cell_bits_, 1);
  const u64 fresh = align_up(cell_count_, cell_alignment);
  const bool has_room = fresh + count <= most_cells_;
  std::deque<u32>& waiting = count == 1 ? free_single_cells_ : free_runs_[count];
  if (waiting.size() > (has_room ? kQuarantine / count : 0) && waiting.front() % cell_alignment == 0) {
    const u32 first = waiting.front();
    waiting.pop_front();
    return first;
  }
  if (!has_room) return 0;
  cell_count_ = fresh + count;
  cells_.resize(cell_count_);
  return fresh;
}

void Memory::set_region(const Region& region) {
  std::fill_n(&cells_[region.begin >> cell_bits_], cells_for(region.size), region);
}

u64 Memory::add(RegionKind kind, u32 owner, u8* bytes, u64 size, Access access, u64 alignment) {
  const u64 begin = take_cells(cells_for(size), alignment) << cell_bits_;
  if (begin == 0) return 0;
  set_region(
      {begin, access >= Access::Read ? size : 0, access == Access::Write ? size : 0, bytes, size, owner, kind, true});
  return begin;
}

u64 Memory::add_zeroed(RegionKind kind, u32 owner, u64 size, Access access, u64 alignment) {
  void* bytes = allocations_.emplace_back(std::calloc(std::max<u64>(size, 1), 1));
  return bytes == nullptr ? 0 : add(kind, owner, static_cast<u8*>(bytes), size, access, alignment);
}

u64 Memory::add_mapping(u8* pages, u64 size, Access access, u64 alignment) {
  const u64 begin = add(RegionKind::Mapping, 0, pages, size, access, alignment);
  if (begin == 0) {
    munmap(pages, size);
  } else {
    mappings_.emplace(begin, Mapping{std::vector(access == Access::Write ? 0 : size / kPageSize, access)});
  }
  return begin;
}

void Memory::remove(u64 begin) {
  const u64 first = begin >> cell_bits_;
  const u64 count = cells_for(cells_[first].size);
  for (Region& cell : std::span(cells_).subspan(first, count)) {
    cell.readable = cell.writable = 0;
    cell.is_live = false;
  }
  (count == 1 ? free_single_cells_ : free_runs_[count]).push_back(first);
}

bool Memory::protect(u64 address, u64 size, Access access) {
  Region region = region_at(address);
  const u64 offset = address - region.begin;
  if (region.kind != RegionKind::Mapping || !region.is_live || offset % kPageSize != 0) return false;
  if (offset >= region.size || size > region.size - offset) return false;
  std::vector<Access>& pages = mappings_[region.begin].pages;
  pages.resize(region.size / kPageSize, Access::Write);
  std::fill_n(&pages[offset / kPageSize], align_up(size, kPageSize) / kPageSize, access);
  const auto leading = [&](Access needed) {
    return kPageSize *
           (std::find_if(pages.begin(), pages.end(), [&](Access page) { return page < needed; }) - pages.begin());
  };
  region.readable = leading(Access::Read);
  region.writable = leading(Access::Write);
  set_region(region);
  return true;
}

bool Memory::unmap(u64 address, u64 size) {
  if (!protect(address, size, Access::None)) return false;
  const Region& region = region_at(address);
  std::vector<bool>& is_unmapped = mappings_[region.begin].is_unmapped;
  is_unmapped.resize(region.size / kPageSize);
  std::fill_n(is_unmapped.begin() + static_cast<i64>((address - region.begin) / kPageSize),
              align_up(size, kPageSize) / kPageSize, true);
  if (std::find(is_unmapped.begin(), is_unmapped.end(), false) != is_unmapped.end()) return true;
  munmap(region.bytes, region.size);
  mappings_.erase(region.begin);
  remove(region.begin);
  return true;
}

u8* Memory::place_by_page(const Region& region, u64 offset, u64 size, Access access) const {
  if (region.kind != RegionKind::Mapping || !region.is_live || offset >= region.size || size > region.size - offset)
    return nullptr;
  const std::vector<Access>& pages = mappings_.at(region.begin).pages;
  for (u64 page = offset / kPageSize; page <= (offset + size - 1) / kPageSize; ++page) {
    if (pages[page] < access) return nullptr;
  }
  return region.bytes + offset;
}

std::string Memory::describe(const Region& region) const {
  switch (region.kind) {
    case RegionKind::Global: return fmt::format("the global `{}`", module_.name_of(GlobalId(region.owner)));
    case RegionKind::Stack: return fmt::format("a local of `{}`", module_.name_of(FuncId(region.owner)));
    case RegionKind::Heap:
    case RegionKind::Mapping: return "a block from the system";
    case RegionKind::Arguments: return "the arguments or environment";
    case RegionKind::Code:
    case RegionKind::Nothing: break;
  }
  return "the program's code";
}

std::string Memory::explain(u64 address, u64 size, Access access) const {
  const std::string what =
      fmt::format("a {} of {} byte{}", access == Access::Write ? "write" : "read", size, size == 1 ? "" : "s");
  if (address < kNarrowFirstAddress) return what + " through a null pointer";
  const Region& next = region_at(address + kSmallestGap);
  const Region& region = next.is_live && next.begin > address ? next : region_at(address);
  if (region.kind == RegionKind::Nothing) return fmt::format("{} at {:#x}, where there is no memory", what, address);

  const u64 offset = address - region.begin;
  const std::string where = fmt::format("{} at offset {} of {}", what, static_cast<i64>(offset), describe(region));
  if (!region.is_live) return where + (region.kind == RegionKind::Stack ? ", which has returned" : ", which was freed");
  if (region.kind == RegionKind::Code) return where;
  if (region.kind == RegionKind::Global && module_.globals[GlobalId(region.owner)].linkage == Linkage::Extern) {
    return where + ", which is `extern` and so out of the interpreter's reach";
  }
  if (offset >= region.size || size > region.size - offset)
    return fmt::format("{}, which has {} bytes", where, region.size);
  return where +
         (place(address, size, Access::Read) != nullptr ? ", which is read-only" : ", in a page without access");
}

std::optional<std::string> Memory::read_string(u64 address) const {
  for (std::string text; const u8* byte = place(address + text.size(), 1, Access::Read);
       text += static_cast<char>(*byte)) {
    if (*byte == 0) return text;
  }
  return std::nullopt;
}

bool Memory::read(u64 address, void* to, u64 size) const {
  const u8* from = size == 0 ? nullptr : place(address, size, Access::Read);
  if (from != nullptr) std::memcpy(to, from, size);
  return from != nullptr || size == 0;
}

bool Memory::write(u64 address, const void* from, u64 size) {
  u8* to = size == 0 ? nullptr : place(address, size, Access::Write);
  if (to != nullptr) std::memcpy(to, from, size);
  return to != nullptr || size == 0;
}

}  // namespace nx::interp
