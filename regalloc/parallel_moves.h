// regalloc/parallel_moves.h: turns moves that happen all at once into edits that happen one by one.
#pragma once

#include "regalloc/spill_slots.h"

namespace nx {

// Asked only for a cycle, or for a move with no register on either side.
class SpareRegisters {
 public:
  // Those that hold nothing once the moves are done. Whatever the moves mention may be among them.
  virtual RegSet spare_registers() const = 0;

 protected:
  ~SpareRegisters() = default;
};

class ParallelMoves {
 public:
  // `widest` is, for each class, the most that one of its registers ever holds. Temporary slots are added to `slots`.
  ParallelMoves(const RegisterFile& registers, std::array<u8, kRegClassCount> widest, std::vector<RegKind>& slots,
                Arena& arena);

  // No two destinations overlap. Of two sizes the smaller is moved.
  void add(const ValueLoc& to, const ValueLoc& from) {
    if (to.kind != from.kind || to.reg != from.reg || to.index != from.index) add_distinct(to, from);
  }
  bool empty() const { return moves_.empty(); }
  // Appends the edits and forgets the moves.
  void resolve(const SpareRegisters& source, std::vector<Edit>& edits);

 private:
  struct Move {
    Edit edit;
    bool done = false;
    bool parked = false;  // its source is now a temporary
  };

  // A register, or a whole slot.
  struct Cell {
    u32 readers = 0;
    u32 writer = kNoIndex;
  };

  void add_distinct(const ValueLoc& to, const ValueLoc& from);
  std::span<Cell> cells_of(const ValueLoc& location);
  void order_moves();
  void queue_if_ready(u32 move);
  void stop_reading(const ValueLoc& location);
  void perform_ready();
  void park(Move& move);
  void emit(const ValueLoc& to, const ValueLoc& from);
  PhysReg find_register(const RegSet& set, RegKind kind) const;
  PhysReg find_spare(RegKind kind);

  const RegisterFile& registers_;
  std::array<u8, kRegClassCount> widest_;
  FreeSlots temporary_slots_;
  std::span<Cell> cells_;
  ArenaVector<Move> moves_;
  ArenaVector<u32> ready_;
  const SpareRegisters* source_ = nullptr;  // until it has been asked
  RegSet spare_;
  std::vector<Edit>* edits_ = nullptr;
};

}  // namespace nx
