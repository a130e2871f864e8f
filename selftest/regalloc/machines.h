// selftest/regalloc/machines.h: small made-up machines, and ways to build functions for them.
#pragma once

#include "regalloc/allocator.h"
#include "regalloc/checker.h"
#include "selftest/selftest.h"

namespace nx {

constexpr u16 kOp = kFirstTargetOpcode;
constexpr RegKind kInt{RegClass::Int, 8};

constexpr PhysReg int_reg(u32 number) { return phys_reg(RegClass::Int, number); }

// Registers 0 to 3 of the scalar classes are lost in a call; group register 0 is never handed out.
inline RegisterFile test_machine(u32 scalar_count) {
  static constexpr std::array<u8, 32> kNumbers{0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15,
                                               16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31};
  const std::span<const u8> numbers = kNumbers;
  return {{numbers.first(scalar_count), numbers.first(scalar_count), numbers.subspan(1)}, RegSet::of(~0xfU, ~0xfU)};
}

constexpr RegSet kCallClobbers = RegSet::of(0xf, 0xf, ~0U);

inline void expect_no_fault(const std::string& fault) {
  expect_that(fault.empty(), ("no " + fault).c_str(), __FILE__, __LINE__);
}

inline void end_with_branch(MachineFunction& function, std::initializer_list<MachineBlockId> targets) {
  function.add(kOp);
  function.set_successors(function.current_block(), targets);
  function.end_block();
}

inline void end_with_jump(MachineFunction& function, MachineBlockId target, std::span<const VReg> arguments = {}) {
  function.add_jump(target, arguments);
  function.end_block();
}

}  // namespace nx
