// opt/memory/slot_layout.cpp: accesses that overlap share a cell, and slots that are copied to each other are cut
// alike.
#include "opt/memory/slot_layout.h"

#include <algorithm>
#include <bit>

#include "opt/analysis/accesses.h"

namespace nx {
namespace {

// A slot that is mostly copied and filled is better left to wide moves.
constexpr u32 kCellsWithoutAccesses = 12;
constexpr u32 kMostSharingRounds = 6;

// The type for a cell that is accessed as both: the wider, or else the one that keeps most.
TypeId wider_type(TypeId a, TypeId b) {
  if (size_of(a) != size_of(b)) return size_of(a) > size_of(b) ? a : b;
  if (a == b || is_vector(a)) return a;
  return integer_type(size_of(a));
}

}  // namespace

SlotLayout::SlotLayout(const Body& body, std::span<const BlockId> blocks, Arch arch, Arena& arena)
    : body_(body), arch_(arch), arena_(arena), slots_(arena), accesses_(arena), transfers_(arena), cells_(arena) {
  for (const InstrId id : body.instrs_in(kEntryBlock)) {
    if (body[id].op != Op::Alloca || body[id].imm > kLargestSlot) continue;
    if (slots_.empty()) addresses_ = {arena, body.value_ids().size()};
    addresses_[body[id].result] = {SlotId(slots_.size())};
    const u32 size = static_cast<u32>(body[id].imm);
    slots_.push_back({.size = size, .bytes = arena.array<Byte>(size + 1)});
  }
  if (slots_.empty()) return;
  for (const BlockId block : blocks) {
    for (const InstrId id : body.instrs_in(block)) note_uses(id);
  }
  bool changed = true;
  for (u32 round = 0; changed && round < kMostSharingRounds; ++round) {
    changed = false;
    for (u32 i = 0; i < transfers_.size(); ++i)
      changed |= share_shapes(transfers_[round % 2 == 0 ? i : transfers_.size() - 1 - i]);
  }
  for (Slot& slot : slots_) {
    if (!slot.stays) cut(slot);
  }
  for (const Access& access : accesses_) {
    Slot& slot = slots_[access.address.slot.index];
    slot.stays = slot.stays || !fits_its_cell(access);
  }
}

SlotAddress SlotLayout::address_of(ValueId pointer, i64 offset) const {
  if (!addresses_.covers(pointer)) return {};
  const SlotAddress address = addresses_[pointer];
  if (!address.slot || slots_[address.slot.index].stays) return {};
  return {address.slot, static_cast<u32>(address.offset + offset)};
}

void SlotLayout::note_uses(InstrId id) {
  const Instr& instr = body_[id];
  const std::span<const ValueId> operands = body_.operands(instr);
  for (u32 i = 0; i < operands.size(); ++i) {
    const SlotAddress address = addresses_[operands[i]];
    if (address.slot && !note_use(instr, i, address)) slots_[address.slot.index].stays = true;
  }
}

// Without a slot if these bytes are not all in it.
SlotAddress SlotLayout::within(SlotAddress address, i64 offset, i64 size) const {
  const i128 start = i128{address.offset} + offset;
  if (!address.slot || start < 0 || size < 0 || start + size > slots_[address.slot.index].size) return {};
  return {address.slot, static_cast<u32>(start)};
}

bool SlotLayout::note_use(const Instr& instr, u32 position, SlotAddress address) {
  if (instr.op == Op::Gep) {
    if (instr.operand_count == 1) addresses_[instr.result] = within(address, instr.imm, 0);
    return static_cast<bool>(addresses_[instr.result].slot);
  }
  if (instr.op == Op::Load || (instr.op == Op::Store && position == 0)) {
    const TypeId type = accessed_type(body_, instr);
    address = within(address, instr.imm, size_of(type));
    if (!address.slot) return false;
    mark_access(address, type);
    return true;
  }
  if (instr.op != Op::MemoryCopy && instr.op != Op::MemoryFill) return false;
  const i64 size = body_.integer_constant(instr.inline_operands[2]).value_or(-1);
  if (!within(address, 0, size).slot) return false;
  if (instr.op == Op::MemoryFill && !body_.is_constant(instr.inline_operands[1])) return false;
  const bool is_zeroed = instr.op == Op::MemoryFill && body_[instr.inline_operands[1]].bits == 0;
  mark_span(address, static_cast<u32>(size), position == 0 && !is_zeroed, position == 1);
  const SlotAddress to = within(addresses_[instr.inline_operands[0]], 0, size);
  if (position == 1 && to.slot) transfers_.push_back({to, address, static_cast<u32>(size)});
  return true;
}

void SlotLayout::mark_access(SlotAddress address, TypeId type) {
  Slot& slot = slots_[address.slot.index];
  ++slot.access_count;
  accesses_.push_back({address, type});
  Byte& first = slot.bytes[address.offset];
  if (first.type == type) return;
  first.type = wider_type(first.type, type);
  for (u32 i = 1; i < size_of(type); ++i) slot.bytes[address.offset + i].is_inside = true;
}

void SlotLayout::mark_span(SlotAddress address, u32 size, bool is_copied_in, bool is_copied_out) {
  const Slot& slot = slots_[address.slot.index];
  if (slot.stays) return;
  slot.bytes[address.offset].is_edge = slot.bytes[address.offset + size].is_edge = true;
  for (Byte& byte : slot.bytes.subspan(address.offset, size)) {
    byte.is_used = true;
    byte.is_copied_in |= is_copied_in;
    byte.is_copied_out |= is_copied_out;
  }
}

// Where one side has an access and the other has none, the other takes it over.
bool SlotLayout::share_shapes(const Transfer& transfer) {
  bool changed = false;
  const auto share = [&](SlotAddress from, SlotAddress to) {
    Slot& taker = slots_[to.slot.index];
    const Slot& giver = slots_[from.slot.index];
    if (taker.stays) return;
    taker.access_count = std::max(taker.access_count, giver.stays ? 0 : giver.access_count);
    for (u32 i = 0; i < transfer.size; ++i) {
      const TypeId type = giver.bytes[from.offset + i].type;
      if (type == kVoid || i + size_of(type) > transfer.size) continue;
      const std::span<Byte> bytes = taker.bytes.subspan(to.offset + i, size_of(type));
      if (std::any_of(bytes.begin(), bytes.end(),
                      [](const Byte& byte) { return byte.type != kVoid || byte.is_inside; }))
        continue;
      bytes[0].type = type;
      for (Byte& byte : bytes.subspan(1)) byte.is_inside = true;
      changed = true;
    }
  };
  share(transfer.from, transfer.to);
  share(transfer.to, transfer.from);
  return changed;
}

// A copy may bring the payload of another variant, which is no value of the type that this one is read as. A bool must
// never be anything but 0 or 1. WebAssembly keeps half of a pointer's bytes, and a GPU may change a float's.
bool SlotLayout::may_lose_bits(TypeId type, std::span<const Byte> bytes) const {
  if (std::ranges::none_of(bytes, &Byte::is_copied_in)) return false;
  const bool is_lossy = (type == kPtr && arch_ == Arch::Wasm) || (is_float(type) && arch_ == Arch::Gpu);
  return type == kBool || (is_lossy && std::ranges::any_of(bytes, &Byte::is_copied_out));
}

void SlotLayout::cut(Slot& slot) {
  const u32 first_cell = cells_.size();
  slot.cell_at = arena_.array<CellId>(slot.size);
  for (u32 start = 0, size = 1; start < slot.size && !slot.stays; start += size) {
    const std::span<const Byte> rest = slot.bytes.subspan(start);
    TypeId type = rest[0].type;
    size = 1;
    if (type != kVoid) {
      while (rest[size].is_inside) ++size;
      const auto starts_access = [](const Byte& byte) { return byte.type != kVoid; };
      const bool has_parts = !is_vector(type) && std::ranges::any_of(rest.subspan(1, size - 1), starts_access);
      if (size != size_of(type) || has_parts || may_lose_bits(type, rest.first(size))) type = integer_type(size);
    } else if (rest[0].is_used) {
      while (size < 8 && rest[size].is_used && rest[size].type == kVoid && !rest[size].is_edge) ++size;
      size = std::min(std::bit_floor(size), 1U << std::countr_zero(start | 8));
      type = integer_type(size);
    } else {
      continue;
    }
    slot.stays = size != size_of(type);
    std::fill_n(&slot.cell_at[start], size, CellId(cells_.size()));
    cells_.push_back({start, type});
  }
  slot.stays |= cells_.size() - first_cell > kCellsWithoutAccesses + slot.access_count;
  if (slot.stays) cells_.truncate(first_cell);
}

// A part of a vector can only be a lane.
bool SlotLayout::fits_its_cell(const Access& access) const {
  const Cell& cell = (*this)[cell_at(access.address)];
  if (!is_vector(cell.type) || size_of(access.type) == size_of(cell.type)) return true;
  return !is_vector(access.type) && (access.address.offset - cell.offset) % size_of(access.type) == 0;
}

}  // namespace nx
