// backends/x86/operand.h: the operands of an instruction as a selector writes them, with virtual registers.
#pragma once

#include "backends/x86/arg.h"
#include "regalloc/machine_ir.h"

namespace nx::x86 {

inline constexpr RegKind kGprKind{RegClass::Int, 8};
constexpr RegKind vector_kind(u32 size) { return {RegClass::Float, static_cast<u8>(size)}; }

struct Operand {
  Arg arg;               // all but the registers
  MachineOperand first;  // the register, or the base of an address
  VReg second;           // the input that a result is tied to, or the index of an address

  Operand() = default;
  // An input that may stay in its spill slot, for `Selector::vector`, which knows the size.
  Operand(VReg vreg) : arg(Arg::gpr(0)), first(operands::use_any(vreg)) {}  // NOLINT(google-explicit-constructor)
  Operand(const Arg& arg, MachineOperand first, VReg second = {}) : arg(arg), first(first), second(second) {}

  bool is_register() const { return arg.is_register(); }
  bool is_memory() const { return arg.is_memory(); }
  bool is_immediate() const { return arg.is_immediate(); }

  Operand sized(u32 bytes) const { return {arg.sized(bytes), first, second}; }
  // Of an address. The selector's own leave room for 16 MiB either way.
  Operand plus(i64 bytes) const {
    Operand result = *this;
    result.arg.value += bytes;
    return result;
  }
};

inline Operand imm(i64 value) { return {Arg::immediate(value), {}}; }
inline Operand sized_operand(MachineOperand operand, u32 size) { return {Arg::gpr(0, size), operand}; }
inline Operand in(VReg vreg, u32 size = 8) { return sized_operand(operands::use(vreg), size); }
inline Operand in_any(VReg vreg, u32 size = 8) { return sized_operand(operands::use_any(vreg), size); }
inline Operand out(VReg vreg, u32 size = 8) { return sized_operand(operands::def(vreg), size); }
// The instruction overwrites `input` with `result`.
inline Operand inout(VReg result, VReg input, u32 size = 8) {
  return {Arg::gpr(0, size), operands::tied(result, 0), input};
}
inline Operand memory(VReg base, i64 displacement = 0, u32 size = 8) {
  return {Arg::memory(kNoRegister, displacement, size), operands::use(base)};
}
inline Operand indexed(VReg base, VReg index, u32 scale = 1, i64 displacement = 0, u32 size = 8) {
  return {Arg::memory(kNoRegister, displacement, size).indexed(kNoRegister, scale), operands::use(base), index};
}

}  // namespace nx::x86
