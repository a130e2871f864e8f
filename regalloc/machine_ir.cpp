// regalloc/machine_ir.cpp: building a machine function.
#include "regalloc/machine_ir.h"

#include <limits>

#include "support/check.h"

namespace nx {

void MachineFunction::clear() {
  vregs.clear();
  blocks.clear();
  layout.clear();
  instrs.clear();
  operands.clear();
  params.clear();
  successors.clear();
  constants.clear();
  clobber_sets.resize(1);
  origin = 0;
}

VReg MachineFunction::new_constant(const ValueLoc& recipe, bool addressable) {
  NX_CHECK(recipe.is_constant());
  constants.push_back(recipe);
  return vregs.add(VRegInfo{recipe.type, addressable, static_cast<u32>(constants.size() - 1)});
}

u8 MachineFunction::clobber_set(const RegSet& set) {
  const size_t index = std::find(clobber_sets.begin(), clobber_sets.end(), set) - clobber_sets.begin();
  NX_CHECK(index <= std::numeric_limits<u8>::max());
  if (index == clobber_sets.size()) clobber_sets.push_back(set);
  return static_cast<u8>(index);
}

void MachineFunction::begin_block(MachineBlockId block) {
  layout.push_back(block);
  blocks[block].instrs.offset = mark();
}

void MachineFunction::end_block() {
  Range& range = blocks[current_block()].instrs;
  range.size = mark() - range.offset;
}

void MachineFunction::add_jump(MachineBlockId target, std::span<const VReg> arguments) {
  add(kJumpOpcode);
  blocks[current_block()].arguments = append_range(params, arguments);
  set_successors(current_block(), {&target, 1});
}

}  // namespace nx
