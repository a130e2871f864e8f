// backends/riscv/registers.h: the registers by their ABI names, and what the back end keeps for itself.
#pragma once

#include "regalloc/registers.h"

namespace nx::riscv {

// clang-format off
enum Gpr : u8 {
  kZero, kRa, kSp, kGp, kTp, kT0, kT1, kT2, kS0, kS1, kA0, kA1, kA2, kA3, kA4, kA5,
  kA6, kA7, kS2, kS3, kS4, kS5, kS6, kS7, kS8, kS9, kS10, kS11, kT3, kT4, kT5, kT6,
};
// clang-format on

// Never allocated. It holds far addresses, long vector lengths and the like, for an instruction or two.
inline constexpr u8 kScratch = kT6;
// Never allocated either, so a mask can pass from one instruction of an arm to the next.
inline constexpr u8 kMask = 0;

inline constexpr u32 kSavedNumbers = 0x0FFC0300;  // s0 to s11, and fs0 to fs11
// A call changes `ra`, but a function that does so must restore it.
inline constexpr RegSet kCalleeSaved = RegSet::of(kSavedNumbers | 1U << kRa, kSavedNumbers);
inline constexpr RegSet kCallClobbers =
    RegSet::of(~(kSavedNumbers | 1U << kZero | 1U << kSp | 1U << kGp | 1U << kTp), ~kSavedNumbers, ~0U);

inline constexpr RegKind kGprKind{RegClass::Int, 8};

// Every vector is sized for the least VLEN, so it fits its group at any other.
inline constexpr u32 kVectorRegisterBytes = 16;
constexpr RegKind group_kind(u32 bytes) {
  return {RegClass::Group, static_cast<u8>((bytes + kVectorRegisterBytes - 1) / kVectorRegisterBytes)};
}

constexpr PhysReg gpr(u32 number) { return phys_reg(RegClass::Int, number); }
constexpr u8 number_of(PhysReg reg) { return static_cast<u8>(reg_number(reg)); }

enum Csr : u16 {
  kVstart = 0x008,
  kVcsr = 0x00F,
  kFrm = 0x002,
  kFcsr = 0x003,
  kMstatus = 0x300,
  kMtvec = 0x305,
  kMepc = 0x341,
  kTime = 0xC01,
  kVl = 0xC20,
  kVtype = 0xC21,
  kVlenb = 0xC22,
  kMhartid = 0xF14,
};

}  // namespace nx::riscv
