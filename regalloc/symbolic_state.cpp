// regalloc/symbolic_state.cpp: the checker's facts, indexed both by place and by virtual register.
#include "regalloc/symbolic_state.h"

#include <tuple>

namespace nx {
namespace {

auto recipe_key(const ValueLoc& recipe) {
  return std::tuple(recipe.kind, recipe.type.reg_class, recipe.index, recipe.value);
}

}  // namespace

SymbolicState::SymbolicState(const MachineFunction& function, const Allocation& allocation)
    : function_(function), by_vreg_(function.vregs.size()) {
  u32 cell_count = kRegClassCount * kRegsPerClass;
  for (const RegKind slot : allocation.slots)
    slot_cells_.push_back(std::exchange(cell_count, cell_count + slot.units()));
  by_cell_.resize(cell_count);
  for (const VReg vreg : function.vregs.ids()) {
    if (function.vregs[vreg].is_constant()) constants_.push_back(vreg);
  }
  std::sort(constants_.begin(), constants_.end(), [&](VReg a, VReg b) {
    return std::pair(recipe_key(function.constants[function.vregs[a].constant]), a.index) <
           std::pair(recipe_key(function.constants[function.vregs[b].constant]), b.index);
  });
}

std::vector<HeldFact> SymbolicState::save() const {
  std::vector<HeldFact> facts;
  for (const std::vector<HeldFact>& held : by_cell_) {
    facts.insert(facts.end(), held.begin(), held.end());
    std::sort(facts.end() - std::ssize(held), facts.end());
  }
  return facts;
}

void SymbolicState::restore(std::span<const HeldFact> facts) {
  for (std::vector<HeldFact>& held : by_cell_) {
    for (const HeldFact& fact : held) by_vreg_[fact.vreg].clear();
    held.clear();
  }
  for (const HeldFact& fact : facts) add(fact);
}

u32 SymbolicState::first_cell(const ValueLoc& location) const {
  return location.is_register() ? reg_index(location.reg) : slot_cells_[location.index];
}

u32 SymbolicState::constant_for(const ValueLoc& recipe) const {
  const auto key_of = [&](VReg vreg) { return recipe_key(function_.constants[function_.vregs[vreg].constant]); };
  const auto found = std::partition_point(constants_.begin(), constants_.end(),
                                          [&](VReg vreg) { return key_of(vreg) < recipe_key(recipe); });
  return found != constants_.end() && key_of(*found) == recipe_key(recipe) ? found->index : VReg::kNone;
}

u32 SymbolicState::name_of(VReg vreg) const {
  const VRegInfo& info = function_.vregs[vreg];
  return info.is_constant() ? constant_for(function_.constants[info.constant]) : vreg.index;
}

bool SymbolicState::holds(const ValueLoc& location, VReg vreg, u8 size) const {
  const u32 name = name_of(vreg);
  if (location.is_constant()) return constant_for(location) == name;
  const RegKind kind = function_.vregs[vreg].kind;
  for (u32 unit = 0; unit < kind.units(); ++unit) {
    const auto is_it = [&](const HeldFact& fact) {
      return fact.cell == first_cell(location) + unit &&
             (kind.reg_class == RegClass::Group ? fact.extent == unit : fact.extent >= std::min(size, kind.size));
    };
    if (std::none_of(by_vreg_[name].begin(), by_vreg_[name].end(), is_it)) return false;
  }
  return true;
}

void SymbolicState::add(const HeldFact& fact) {
  by_cell_[fact.cell].push_back(fact);
  by_vreg_[fact.vreg].push_back(fact);
}

void SymbolicState::place(const ValueLoc& location, u32 vreg) {
  erase(location);
  for (u8 unit = 0; unit < location.type.units(); ++unit) {
    add({first_cell(location) + unit, vreg, location.type.reg_class == RegClass::Group ? unit : location.type.size});
  }
}

void SymbolicState::erase_cell(u32 cell) {
  for (const HeldFact& fact : by_cell_[cell]) std::erase(by_vreg_[fact.vreg], fact);
  by_cell_[cell].clear();
}

void SymbolicState::forget(u32 vreg) {
  for (const HeldFact& fact : by_vreg_[vreg]) std::erase(by_cell_[fact.cell], fact);
  by_vreg_[vreg].clear();
}

void SymbolicState::erase(const ValueLoc& location) {
  for (u32 unit = 0; unit < location.type.units(); ++unit) erase_cell(first_cell(location) + unit);
}

void SymbolicState::erase(const RegSet& set) {
  for (u32 reg = 0; reg < kRegClassCount * kRegsPerClass; ++reg) {
    if (set.has(static_cast<PhysReg>(reg))) erase_cell(reg);
  }
}

void SymbolicState::define(const ValueLoc& location, VReg vreg) {
  forget(vreg.index);
  place(location, vreg.index);
}

bool SymbolicState::apply(const Edit& edit) {
  if (edit.from.is_constant()) {
    const u32 constant = constant_for(edit.from);
    if (constant != VReg::kNone) place(edit.to, constant);
    return constant != VReg::kNone;
  }
  std::vector<HeldFact> moved;
  for (u32 unit = 0; unit < edit.to.type.units(); ++unit) {
    for (HeldFact fact : by_cell_[first_cell(edit.from) + unit]) {
      fact.cell = first_cell(edit.to) + unit;
      if (edit.to.type.reg_class != RegClass::Group) fact.extent = std::min(fact.extent, edit.to.type.size);
      moved.push_back(fact);
    }
  }
  erase(edit.to);
  for (const HeldFact& fact : moved) add(fact);
  return true;
}

void SymbolicState::rename(std::span<const VReg> copies, std::span<const VReg> originals) {
  std::vector<HeldFact> renamed;
  for (size_t index = 0; index < copies.size(); ++index) {
    const RegKind kind = function_.vregs[copies[index]].kind;
    const u8 copied = std::min(kind.size, function_.vregs[originals[index]].kind.size);
    for (const HeldFact& fact : by_vreg_[name_of(originals[index])]) {
      const bool is_whole = kind.reg_class != RegClass::Group && fact.extent >= copied;
      renamed.push_back({fact.cell, copies[index].index, is_whole ? kind.size : fact.extent});
    }
  }
  for (const VReg copy : copies) forget(copy.index);
  for (const HeldFact& fact : renamed) add(fact);
}

}  // namespace nx
