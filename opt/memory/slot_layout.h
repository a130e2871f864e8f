// opt/memory/slot_layout.h: finds the stack slots that can live in registers, and cuts each into cells of one value.
#pragma once

#include "ir/body.h"
#include "ir/target/target.h"
#include "support/arena.h"

namespace nx {

using SlotId = Id<struct SlotTag>;
using CellId = Id<struct CellTag>;

// Every load and store of the slot lies within one cell.
struct Cell {
  u32 offset = 0;
  TypeId type;

  u32 end() const { return offset + size_of(type); }
};

struct SlotAddress {
  SlotId slot;
  u32 offset = 0;
};

class SlotLayout {
 public:
  static constexpr u32 kLargestSlot = 1024;

  // `blocks` are all the blocks, each after those that dominate it.
  SlotLayout(const Body& body, std::span<const BlockId> blocks, Arch arch, Arena& arena);

  IdRange<CellId> cell_ids() const { return {0, cells_.size()}; }
  const Cell& operator[](CellId id) const { return cells_[id.index]; }
  // Without a slot unless the pointer plus `offset` is in one that has cells.
  SlotAddress address_of(ValueId pointer, i64 offset = 0) const;
  CellId cell_at(SlotAddress address) const { return slots_[address.slot.index].cell_at[address.offset]; }

 private:
  struct Byte {
    TypeId type = kVoid;     // of the widest access that starts here
    bool is_inside = false;  // an access has both this byte and the one before
    bool is_edge = false;    // a copy or fill starts or ends here
    bool is_used = false;
    bool is_copied_in = false;  // or filled with other than zeros
    bool is_copied_out = false;
  };
  struct Slot {
    u32 size = 0;
    bool stays = false;
    u32 access_count = 0;
    std::span<Byte> bytes;
    std::span<CellId> cell_at;
  };
  struct Access {
    SlotAddress address;
    TypeId type;
  };
  struct Transfer {
    SlotAddress to;
    SlotAddress from;
    u32 size = 0;
  };

  void note_uses(InstrId id);
  bool note_use(const Instr& instr, u32 position, SlotAddress address);
  SlotAddress within(SlotAddress address, i64 offset, i64 size) const;
  void mark_access(SlotAddress address, TypeId type);
  void mark_span(SlotAddress address, u32 size, bool is_copied_in, bool is_copied_out);
  bool share_shapes(const Transfer& transfer);
  bool may_lose_bits(TypeId type, std::span<const Byte> bytes) const;
  void cut(Slot& slot);
  bool fits_its_cell(const Access& access) const;

  const Body& body_;
  Arch arch_;
  Arena& arena_;
  SideTable<ValueId, SlotAddress> addresses_;
  ArenaVector<Slot> slots_;
  ArenaVector<Access> accesses_;
  ArenaVector<Transfer> transfers_;
  ArenaVector<Cell> cells_;
};

}  // namespace nx
