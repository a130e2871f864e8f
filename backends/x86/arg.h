// backends/x86/arg.h: the registers, conditions and operands of an instruction, as the assembler takes them.
#pragma once

#include "regalloc/registers.h"

namespace nx::x86 {

enum Gpr : u8 { Rax, Rcx, Rdx, Rbx, Rsp, Rbp, Rsi, Rdi, R8, R9, R10, R11, R12, R13, R14, R15 };

inline constexpr u8 kNoRegister = 0xff;

constexpr PhysReg physical(Gpr reg) { return phys_reg(RegClass::Int, reg); }
constexpr PhysReg physical_xmm(u32 number) { return phys_reg(RegClass::Float, number); }

inline constexpr u32 kCalleeSavedGprs = 1U << Rbx | 1U << Rbp | 1U << R12 | 1U << R13 | 1U << R14 | 1U << R15;
inline constexpr RegSet kCallerSaved = RegSet::of(0xFFFF & ~kCalleeSavedGprs & ~(1U << Rsp), 0xFFFF);

// The first sixteen have the hardware's numbers. Each stands beside its opposite.
enum class Condition : u8 {
  Overflow,
  NoOverflow,
  Below,
  AboveOrEqual,
  Equal,
  NotEqual,
  BelowOrEqual,
  Above,
  Sign,
  NoSign,
  Parity,
  NoParity,
  Less,
  GreaterOrEqual,
  LessOrEqual,
  Greater,
  FloatEqual,  // these two take two jumps
  FloatNotEqual,
  Always,
};

constexpr Condition opposite(Condition condition) { return static_cast<Condition>(static_cast<u8>(condition) ^ 1); }

// What an address starts from, besides its registers.
enum class Anchor : u8 {
  None,
  // These are relative to the instruction, and go with no register.
  NextInstruction,
  Constants,
  Function,
  Global,
  FunctionSlot,  // where the address of an extern function is kept
  GlobalSlot,
  // The emitter turns these into offsets from the stack or frame pointer. They may go with an index.
  FrameObject,
  StackArguments,  // the function's own
  CallArguments,
};

constexpr bool is_relative(Anchor anchor) { return anchor != Anchor::None && anchor < Anchor::FrameObject; }
constexpr bool is_slot(Anchor anchor) { return anchor == Anchor::FunctionSlot || anchor == Anchor::GlobalSlot; }

struct Arg {
  enum class Kind : u8 { Gpr, Vector, Memory, Immediate };

  Kind kind = Kind::Immediate;
  u8 size = 0;           // in bytes; a vector register is a ymm at 32, and an xmm below that
  u8 reg = kNoRegister;  // of memory, the base
  u8 index = kNoRegister;
  u8 scale = 1;
  Anchor anchor = Anchor::None;
  u32 symbol = 0;  // the anchor's function, global or frame object
  i64 value = 0;   // an immediate or a displacement

  static constexpr Arg gpr(u8 reg, u32 size = 8) { return {Kind::Gpr, static_cast<u8>(size), reg}; }
  static constexpr Arg vector(u8 reg, u32 size = 16) { return {Kind::Vector, static_cast<u8>(size), reg}; }
  static constexpr Arg immediate(i64 value) { return {.value = value}; }
  static constexpr Arg memory(u8 base, i64 displacement = 0, u32 size = 8) {
    return {.kind = Kind::Memory, .size = static_cast<u8>(size), .reg = base, .value = displacement};
  }
  static constexpr Arg anchored(Anchor anchor, u32 symbol, i64 displacement = 0, u32 size = 8) {
    return {Kind::Memory, static_cast<u8>(size), kNoRegister, kNoRegister, 1, anchor, symbol, displacement};
  }

  constexpr bool is_register() const { return kind == Kind::Gpr || kind == Kind::Vector; }
  constexpr bool is_memory() const { return kind == Kind::Memory; }
  constexpr bool is_immediate() const { return kind == Kind::Immediate; }
  constexpr bool same_register(const Arg& other) const {
    return is_register() && kind == other.kind && reg == other.reg;
  }

  constexpr Arg sized(u32 bytes) const {
    Arg result = *this;
    result.size = static_cast<u8>(bytes);
    return result;
  }
  constexpr Arg indexed(u8 index_reg, u32 factor = 1) const {
    Arg result = *this;
    result.index = index_reg;
    result.scale = static_cast<u8>(factor);
    return result;
  }
};

}  // namespace nx::x86
