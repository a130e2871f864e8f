// regalloc/registers.h: physical registers, the places where a value can be, and a target's description of them.
#pragma once

#include <array>
#include <span>

#include "support/integers.h"

namespace nx {

enum class RegClass : u8 {
  Int,
  Float,  // on x86-64 the vectors too
  Group,  // RVV: a value takes an aligned run of 1, 2, 4 or 8 registers, and is named by the first
};

constexpr u32 kRegClassCount = 3;
constexpr u32 kRegsPerClass = 32;

// 32 times the class, plus the number by which the hardware knows the register.
enum class PhysReg : u8 { None = 0xff };

constexpr PhysReg phys_reg(RegClass reg_class, u32 number) {
  return static_cast<PhysReg>(static_cast<u32>(reg_class) * kRegsPerClass + number);
}
constexpr u32 reg_index(PhysReg reg) { return static_cast<u32>(reg); }
constexpr u32 reg_number(PhysReg reg) { return reg_index(reg) % kRegsPerClass; }
constexpr RegClass class_of(PhysReg reg) { return static_cast<RegClass>(reg_index(reg) / kRegsPerClass); }

struct RegSet {
  std::array<u32, kRegClassCount> masks{};  // bit n of a class's mask is its register n

  static constexpr RegSet of(u32 ints, u32 floats = 0, u32 groups = 0) { return {{ints, floats, groups}}; }

  constexpr u32 mask(RegClass reg_class) const { return masks[static_cast<u32>(reg_class)]; }
  constexpr bool has(PhysReg reg) const { return (mask(class_of(reg)) >> reg_number(reg) & 1) != 0; }
  constexpr bool empty() const { return (masks[0] | masks[1] | masks[2]) == 0; }
  constexpr void add(PhysReg reg, u32 units = 1) {
    masks[static_cast<u32>(class_of(reg))] |= static_cast<u32>(low_mask(units)) << reg_number(reg);
  }
  constexpr void remove(PhysReg reg, u32 units = 1) {
    masks[static_cast<u32>(class_of(reg))] &= ~(static_cast<u32>(low_mask(units)) << reg_number(reg));
  }
  // Whether `reg` starts an aligned group of `units` registers that are all in the set.
  constexpr bool has_group(PhysReg reg, u32 units) const {
    if (units == 1) return has(reg);
    return (reg_number(reg) & (units - 1)) == 0 && (~mask(class_of(reg)) >> reg_number(reg) & low_mask(units)) == 0;
  }
  constexpr RegSet operator|(const RegSet& other) const {
    return of(masks[0] | other.masks[0], masks[1] | other.masks[1], masks[2] | other.masks[2]);
  }
  constexpr RegSet operator&(const RegSet& other) const {
    return of(masks[0] & other.masks[0], masks[1] & other.masks[1], masks[2] & other.masks[2]);
  }
  constexpr bool operator==(const RegSet&) const = default;
};

// What the allocator needs to know of a value's type.
struct RegKind {
  RegClass reg_class = RegClass::Int;
  u8 size = 8;  // the bytes that a move or spill must keep; in class Group, the number of registers instead

  constexpr u32 units() const { return reg_class == RegClass::Group ? size : 1; }
  constexpr bool is_movable_to(RegKind other) const { return reg_class == other.reg_class && units() == other.units(); }
  constexpr bool operator==(const RegKind&) const = default;
};

enum ValueLocKind : u8 {
  VL_REGISTER = 0,
  VL_SPILLED = 1,
  VL_REMAT = 2,   // nowhere: a constant that the emitter makes again wherever it is needed
  VL_ALLOCA = 3,  // the same, for the address of something in the frame
};

// Where a value is during one interval of its life.
struct ValueLoc {
  ValueLocKind kind = VL_REGISTER;
  PhysReg reg = PhysReg::None;
  RegKind type;
  u32 index = 0;  // VL_SPILLED: the slot; VL_REMAT: the target's own tag; VL_ALLOCA: the target's frame object
  i64 value = 0;  // VL_REMAT: the target's own payload; VL_ALLOCA: an offset in bytes

  static constexpr ValueLoc in_register(RegKind type, PhysReg reg) { return {VL_REGISTER, reg, type}; }
  static constexpr ValueLoc in_slot(RegKind type, u32 slot) { return {VL_SPILLED, PhysReg::None, type, slot}; }
  static constexpr ValueLoc remat(RegKind type, u32 tag, i64 payload) {
    return {VL_REMAT, PhysReg::None, type, tag, payload};
  }
  static constexpr ValueLoc frame_address(u32 object, i64 offset = 0) {
    return {VL_ALLOCA, PhysReg::None, RegKind{}, object, offset};
  }

  constexpr bool is_register() const { return kind == VL_REGISTER; }
  constexpr bool is_slot() const { return kind == VL_SPILLED; }
  constexpr bool is_constant() const { return kind == VL_REMAT || kind == VL_ALLOCA; }
  constexpr bool operator==(const ValueLoc&) const = default;
};
static_assert(sizeof(ValueLoc) == 16);

struct RegisterFile {
  // For each class, the numbers of the registers that may be handed out, best first. None need be kept back for moves.
  // A group is usable if all of its registers are listed. Fixed operands may name registers that are not.
  std::array<std::span<const u8>, kRegClassCount> order;
  // These cost a save and a restore, so they are taken only when no other will do.
  RegSet callee_saved;

  constexpr RegSet offered() const {
    RegSet set;
    for (u32 reg_class = 0; reg_class < kRegClassCount; ++reg_class) {
      for (const u8 number : order[reg_class]) set.masks[reg_class] |= u32{1} << number;
    }
    return set;
  }
};

}  // namespace nx
