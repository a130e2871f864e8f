// regalloc/symbolic_state.h: for the checker, which virtual registers each register and spill slot is known to hold.
#pragma once

#include <tuple>

#include "regalloc/allocation.h"

namespace nx {

// A cell is one register, or one register's worth of a slot.
struct HeldFact {
  u32 cell = 0;
  u32 vreg = 0;
  u8 extent = 0;  // how many of the value's bytes are there; in class Group, which of its registers

  bool operator==(const HeldFact&) const = default;
  bool operator<(const HeldFact& other) const {
    return std::tie(cell, vreg, extent) < std::tie(other.cell, other.vreg, other.extent);
  }
};

class SymbolicState {
 public:
  SymbolicState(const MachineFunction& function, const Allocation& allocation);

  // The facts are sorted.
  std::vector<HeldFact> save() const;
  void restore(std::span<const HeldFact> facts);

  // Whether at least `size` of the value is there, or all of it if that is less.
  bool holds(const ValueLoc& location, VReg vreg, u8 size) const;
  void erase(const ValueLoc& location);
  void erase(const RegSet& set);
  // `vreg` gets a new value, which is nowhere else.
  void define(const ValueLoc& location, VReg vreg);
  // False if it makes a constant that the function lacks.
  bool apply(const Edit& edit);
  // All at once, each of `copies` becomes another name for its original.
  void rename(std::span<const VReg> copies, std::span<const VReg> originals);

 private:
  u32 first_cell(const ValueLoc& location) const;
  u32 constant_for(const ValueLoc& recipe) const;
  u32 name_of(VReg vreg) const;
  void add(const HeldFact& fact);
  void place(const ValueLoc& location, u32 vreg);
  void erase_cell(u32 cell);
  void forget(u32 vreg);

  const MachineFunction& function_;
  std::vector<u32> slot_cells_;
  std::vector<VReg> constants_;  // sorted by recipe; the first of equal ones names them all
  std::vector<std::vector<HeldFact>> by_cell_;
  std::vector<std::vector<HeldFact>> by_vreg_;
};

}  // namespace nx
