// backends/common/switch_plan.h: a switch as a binary search whose leaves are jump tables and short chains of tests.
#pragma once

#include "ir/body.h"
#include "regalloc/machine_ir.h"

namespace nx {

// One machine block of the search. Values compare as signed numbers.
struct SwitchStep {
  enum class Kind : u8 {
    Below,       // goes to `taken` if the value is below `low`
    Within,      // goes to `taken` if it is from `low` to `high`
    TableCheck,  // the same, and defines `index` as its distance from `low`
    Table,       // goes to the entry numbered `index`
  };

  Kind kind = Kind::Within;
  MachineBlockId block;
  i64 low = 0;
  i64 high = 0;
  MachineBlockId taken;
  MachineBlockId otherwise;
  VReg index;
  std::vector<MachineBlockId> entries;

  u64 width() const { return static_cast<u64>(high) - static_cast<u64>(low); }
};

// For the switch that ends `block`, in the order of the code; none if it has no cases. Each block of the body has the
// machine block of its own number. The first step is in that of `block`, and the others in new ones.
std::vector<SwitchStep> plan_switch(const Body& body, BlockId block, MachineFunction& code);

}  // namespace nx
