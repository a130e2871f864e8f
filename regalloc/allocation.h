// regalloc/allocation.h: the allocator's result, laid out so that an emitter is one loop:
//
//   for (const MachineBlockId block : allocation.layout) {
//     bind(block);
//     for (const Step step : allocation.steps_of(block)) {
//       if (step.is_edit()) emit_edit(allocation.edits[step.index()]);
//       else emit(allocation.instr(function, step), allocation.operands_of(...), allocation.successors_of(block));
//     }
//   }
//
// Moves on edges need no work from the emitter: where an edge has no place for them, it gets a new block.
#pragma once

#include <span>
#include <vector>

#include "regalloc/machine_ir.h"

namespace nx {

// A move, a spill, a reload or the making of a constant: at least one side is a register. Both sides have the same
// `type`, which says how much to move.
struct Edit {
  ValueLoc to;
  ValueLoc from;
};

class Step {
 public:
  static constexpr Step instr(u32 index) { return Step(index); }
  static constexpr Step edit(u32 index) { return Step(index | kEditBit); }
  // The jump that ends a block which the allocator added.
  static constexpr Step added_jump() { return Step(kEditBit - 1); }

  constexpr bool is_edit() const { return (bits_ & kEditBit) != 0; }
  constexpr u32 index() const { return bits_ & ~kEditBit; }
  constexpr bool operator==(const Step&) const = default;

 private:
  static constexpr u32 kEditBit = u32{1} << 31;

  constexpr explicit Step(u32 bits) : bits_(bits) {}

  u32 bits_;
};

struct AllocatedBlock {
  Range steps;
  Range successors;
  u8 loop_depth = 0;
  bool cold = false;
  // It mentions a callee-saved register, a spill slot or a VL_ALLOCA, so the prologue must have run. Calls and the
  // target's own ways into the frame are for the target to add.
  bool needs_frame = false;
};

struct Allocation {
  static constexpr MachineInstr kAddedJump{.opcode = kJumpOpcode};

  // The function's blocks under their own ids, then the added ones.
  Pool<MachineBlockId, AllocatedBlock> blocks;
  // The blocks to emit. Those that would only jump are left out, and no successor names them.
  std::vector<MachineBlockId> layout;
  std::vector<Step> steps;
  std::vector<MachineBlockId> successors;
  std::vector<Edit> edits;
  std::vector<ValueLoc> operands;  // parallel to the function's, with commutative ones already in their final order
  std::vector<RegKind> slots;      // what each spill slot holds; the target places them in its frame
  RegSet used_callee_saved;        // written by an operand, an edit or a clobber

  std::span<const Step> steps_of(MachineBlockId block) const { return items_in(steps, blocks[block].steps); }
  // In the same order as in the function, but not always the same blocks.
  std::span<const MachineBlockId> successors_of(MachineBlockId block) const {
    return items_in(successors, blocks[block].successors);
  }
  static const MachineInstr& instr(const MachineFunction& function, Step step) {
    return step == Step::added_jump() ? kAddedJump : function.instrs[step.index()];
  }
  std::span<const ValueLoc> operands_of(const MachineInstr& instr) const {
    return {operands.data() + instr.first_operand, instr.operand_count};
  }
};

}  // namespace nx
