// backends/common/selector_core.h: the part of instruction selection that knows no processor.
//
// A function is selected from its end to its start, so that an arm can fold the instructions that make its operands:
// one without effects is selected only if a later arm has asked for its result in a register. Each arm adds its own
// instructions in their natural order.
#pragma once

#include <functional>
#include <optional>

#include "backends/common/block_layout.h"
#include "backends/common/selected_code.h"
#include "backends/common/switch_plan.h"

namespace nx {

class SelectorCore {
 public:
  // The `origin` of the instructions that receive the parameters.
  static constexpr u32 kNoOrigin = InstrId::kNone;

  virtual ~SelectorCore() = default;

  const Module& module() const { return module_; }
  const Body& body() const { return *body_; }
  MachineFunction& code() const { return code_; }
  FeatureSet features() const { return features_; }
  bool has(Feature feature) const { return features_.has(feature); }
  TypeId type_of(ValueId value) const { return body_->type_of(value); }

  // Values.

  // The register that holds a value. For the result of the instruction in hand, the one to define.
  VReg reg(ValueId value) {
    const VReg known = value.index < regs_.size() ? regs_[value.index] : VReg();
    return known ? known : assign_reg(value);
  }
  // Good until the next call.
  std::span<const VReg> regs_of(std::span<const ValueId> values);
  bool is_wanted(ValueId value) const { return value.index < regs_.size() && regs_[value.index]; }
  // It is wanted, and no constant.
  bool needs_code(ValueId value) const;
  // In place of defining `reg(value)`: the value is in `vreg`, which is not defined again. It costs no move.
  void bind(ValueId value, VReg vreg);

  // Constants are shared, hoisted and pooled. Making one ends the life of references to the body's values and bytes.
  ValueId constant_value(TypeId type, u64 bits) { return body_->constant(type, bits); }
  VReg integer(i64 value) { return constant(kI64, static_cast<u64>(value)); }
  // A scalar, or a vector with these bits in each lane.
  VReg constant(TypeId type, u64 lane_bits) { return reg(body_->repeated_constant(type, lane_bits)); }
  VReg constant(TypeId type, std::span<const u8> bytes) { return reg(body_->vector_constant(type, bytes)); }

  // Folding.

  // The instruction that makes `value`, if it has this opcode.
  const Instr* made_by(ValueId value, Op op) const {
    const Instr* instr = body_->definition(value);
    return instr != nullptr && instr->op == op ? instr : nullptr;
  }
  // The same, if it also stands in the current block and has no other user.
  const Instr* match(ValueId value, Op op) const;
  bool is_here(const Instr& instr) const { return instr.block == block_; }
  // Whether `value` is made near enough that making it again here does no more work than the program did.
  bool is_near(ValueId value) const;
  // The load that makes `value`, if it has no other user and would read the same here.
  const Instr* fusable_load(ValueId value) const;

  // Blocks.

  // The machine block of the same number stands for each block of the body.
  static MachineBlockId block_for(BlockId block) { return MachineBlockId(block.index); }
  bool is_in_loop() const { return layout_->places[block_].loop_depth > 0; }
  MachineBlockId successor(u32 position) const { return block_for(body_->successors(block_)[position]); }
  // For the block's terminator, before it has added anything. `select_step` ends the machine block of each step.
  void select_switch(const std::function<void(const SwitchStep&)>& select_step);

  // Calls and traps.

  // The number of the function that a call or tail call goes to, or kIndirect.
  i64 callee_of(const Instr& call) const;
  // The argument of the runtime's `trap`.
  static i64 site_of(const Instr& instr);

 protected:
  SelectorCore(const Module& module, MachineFunction& code) : module_(module), code_(code) {}

  // Fills `code`, which is empty.
  void select_function(Body& body, const BlockLayout& layout);

  virtual void select_instr(const Instr& instr) = 0;
  virtual void receive_parameters() = 0;
  // A constant register for what needs no instruction to define it, or else a fresh one.
  virtual VReg make_reg(ValueId value) = 0;

 private:
  struct Alias {
    VReg from;
    VReg to;
  };

  VReg assign_reg(ValueId value);
  void select_block(BlockId block);
  void resolve_aliases();

  const Module& module_;
  MachineFunction& code_;
  Body* body_ = nullptr;
  const BlockLayout* layout_ = nullptr;
  FeatureSet features_;
  BlockId block_;
  InstrId instr_;
  u32 arm_start_ = 0;
  std::vector<VReg> regs_;  // by value
  std::vector<Alias> aliases_;
  std::vector<VReg> renamed_;
  std::vector<VReg> scratch_regs_;
};

}  // namespace nx
