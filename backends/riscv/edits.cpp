#include "backends/riscv/edits.h"

#include <bit>

namespace nx::riscv {
namespace {

using enum Opcode;

Shape filling(RegKind kind, u32 lane_bytes) {
  return {static_cast<u8>(kind.units() * kVectorRegisterBytes / lane_bytes), static_cast<u8>(lane_bytes)};
}

void move_register(Assembler& as, RegKind kind, u8 to, u8 from) {
  switch (kind.reg_class) {
    case RegClass::Int: return as.emit(Addi, {to, from});
    case RegClass::Float: return as.emit(FsgnjD, {to, from, from});
    case RegClass::Group:
      return as.vector(variant(Vmv1r, static_cast<u32>(std::countr_zero(kind.units()))), {Fit::Valid, filling(kind, 8)},
                       {to, from});
  }
}

// A vector's slot is as large as its value, not as its registers, whose size is not known here.
void access_slot(Assembler& as, const ValueLoc& in_register, i64 offset, bool is_store) {
  const u8 reg = number_of(in_register.reg);
  switch (in_register.type.reg_class) {
    case RegClass::Int: return as.access(is_store ? Sd : Ld, reg, kSp, offset);
    case RegClass::Float: return as.access(is_store ? Fsd : Fld, reg, kSp, offset);
    case RegClass::Group:
      return as.access_vector(is_store ? Vse8 : Vle8, filling(in_register.type, 8), reg, kSp, offset);
  }
}

u8 in_scratch(Assembler& as, i64 value) {
  if (value == 0) return kZero;
  as.load_integer(kScratch, value);
  return kScratch;
}

void make_splat(Assembler& as, Shape shape, u8 to, i64 lane) {
  const VectorNeed need{lane == 0 || lane == -1 ? Fit::Bytes : Fit::Exact, shape};
  if (immediate_range(VmvVi).holds(lane)) return as.vector(VmvVi, need, {to}, lane);
  as.prepare_vector(need);
  as.vector(VmvVx, need, {to, in_scratch(as, lane)});
}

void make_constant(Assembler& as, u8 to, const ValueLoc& from) {
  const u32 lane_bytes = from.index % static_cast<u32>(Recipe::Splat);
  const bool is_vector = from.type.reg_class == RegClass::Group;
  const auto index = static_cast<u32>(from.value);
  switch (static_cast<Recipe>(is_vector ? from.index - lane_bytes : from.index)) {
    case Recipe::Integer: return as.load_integer(to, from.value);
    case Recipe::Single: return as.emit(FmvWX, {to, in_scratch(as, from.value)});
    case Recipe::Double: return as.emit(FmvDX, {to, in_scratch(as, from.value)});
    case Recipe::Pooled: return as.with_symbol(from.type == kGprKind ? Ld : Fld, to, as.constants(), from.value);
    case Recipe::PooledSingle: return as.with_symbol(Flw, to, as.constants(), from.value);
    case Recipe::PoolAddress: return as.load_address(to, as.constants(), from.value);
    case Recipe::Function: return as.load_address(to, {SymbolRef::Kind::Function, index});
    case Recipe::Global: return as.load_address(to, {SymbolRef::Kind::Global, index});
    case Recipe::Splat: return make_splat(as, filling(from.type, lane_bytes), to, from.value);
    case Recipe::PooledVector: return as.load_vector_constant(filling(from.type, 8), to, index);
  }
}

}  // namespace

void emit_edit(Assembler& assembler, const Frame& frame, const Edit& edit) {
  if (edit.to.is_slot()) return access_slot(assembler, edit.from, frame.slot(edit.to.index), true);
  const u8 to = number_of(edit.to.reg);
  switch (edit.from.kind) {
    case VL_REGISTER: return move_register(assembler, edit.to.type, to, number_of(edit.from.reg));
    case VL_SPILLED: return access_slot(assembler, edit.to, frame.slot(edit.from.index), false);
    case VL_REMAT: return make_constant(assembler, to, edit.from);
    case VL_ALLOCA: return assembler.add_integer(to, kSp, frame.object(edit.from.index) + edit.from.value);
  }
}

}  // namespace nx::riscv
