// backends/common/selector_core.cpp: the backward walk over a function. Needs: a legal body. Cost: linear.
#include "backends/common/selector_core.h"

#include "ir/op_info.h"
#include "ir/trap.h"
#include "support/check.h"

namespace nx {

void SelectorCore::select_function(Body& body, const BlockLayout& layout) {
  body_ = &body;
  layout_ = &layout;
  features_ = module_.functions[body.function()].features;
  regs_.assign(body.value_ids().size(), {});
  aliases_.clear();
  for (const BlockId block : body.block_ids()) {
    code_.new_block(layout.places[block].loop_depth, layout.places[block].is_cold);
  }
  for (size_t position = layout.order.size(); position-- > 0;) select_block(layout.order[position]);
  std::reverse(code_.layout.begin(), code_.layout.end());
  resolve_aliases();
}

void SelectorCore::select_block(BlockId block) {
  block_ = block;
  code_.begin_block(block_for(block));
  for (instr_ = (*body_)[block].last; instr_; instr_ = (*body_)[instr_].previous) {
    const Instr& instr = (*body_)[instr_];
    if (is_removable(instr.op) && !needs_code(instr.result)) continue;
    code_.origin = instr_.index;
    arm_start_ = code_.mark();
    select_instr(instr);
    code_.reverse_since(arm_start_);
  }
  if (block == kEntryBlock) {
    code_.origin = kNoOrigin;
    arm_start_ = code_.mark();
    receive_parameters();
    code_.reverse_since(arm_start_);
  } else if ((*body_)[block].params.size != 0) {
    code_.set_params(block_for(block), regs_of(body_->params(block)));
  }
  code_.reverse_since(code_.blocks[block_for(block)].instrs.offset);
  code_.end_block();
}

bool SelectorCore::needs_code(ValueId value) const {
  return value && is_wanted(value) && !code_.vregs[regs_[value.index]].is_constant();
}

std::span<const VReg> SelectorCore::regs_of(std::span<const ValueId> values) {
  scratch_regs_.clear();
  for (const ValueId value : values) scratch_regs_.push_back(reg(value));
  return scratch_regs_;
}

VReg SelectorCore::assign_reg(ValueId value) {
  const VReg vreg = make_reg(value);
  if (value.index >= regs_.size()) regs_.resize(value.index + 1);
  return regs_[value.index] = vreg;
}

void SelectorCore::bind(ValueId value, VReg vreg) {
  if (is_wanted(value) && regs_[value.index] != vreg) aliases_.push_back({regs_[value.index], vreg});
}

// An alias is noted before that of its own target, so one pass from the end settles every chain.
void SelectorCore::resolve_aliases() {
  if (aliases_.empty()) return;
  renamed_.assign(code_.vregs.size(), {});
  const auto rename = [&](VReg& vreg) {
    if (vreg && renamed_[vreg.index]) vreg = renamed_[vreg.index];
  };
  for (auto alias = aliases_.rbegin(); alias != aliases_.rend(); ++alias) {
    rename(alias->to);
    renamed_[alias->from.index] = alias->to;
  }
  for (MachineOperand& operand : code_.operands) rename(operand.vreg);
  for (VReg& vreg : code_.params) rename(vreg);
}

const Instr* SelectorCore::match(ValueId value, Op op) const {
  const Instr* instr = made_by(value, op);
  return instr != nullptr && instr->block == block_ && (*body_)[value].use_count == 1 ? instr : nullptr;
}

bool SelectorCore::is_near(ValueId value) const {
  const BlockId block = body_->defining_block(value);
  return !block || layout_->places[block].loop == layout_->places[block_].loop;
}

const Instr* SelectorCore::fusable_load(ValueId value) const {
  constexpr u32 kFarthest = 16;
  const Instr* load = match(value, Op::Load);
  InstrId between = (*body_)[instr_].previous;
  for (u32 distance = 0; load != nullptr && between && distance < kFarthest; ++distance) {
    const Instr& instr = (*body_)[between];
    if (&instr == load) return load;
    if (has_effect(instr.op, effects::kWrites | effects::kOrdered)) break;
    between = instr.previous;
  }
  return nullptr;
}

// Blocks are filled from the last to the first, so the current one is put aside for those of the later steps.
void SelectorCore::select_switch(const std::function<void(const SwitchStep&)>& select_step) {
  NX_CHECK(code_.mark() == arm_start_);
  const std::vector<SwitchStep> steps = plan_switch(*body_, block_, code_);
  if (steps.empty()) return code_.add_jump(successor(0));
  code_.layout.pop_back();
  for (size_t position = steps.size(); position-- > 1;) {
    code_.begin_block(steps[position].block);
    select_step(steps[position]);
    code_.end_block();
  }
  code_.begin_block(block_for(block_));
  arm_start_ = code_.mark();
  select_step(steps[0]);
}

i64 SelectorCore::callee_of(const Instr& call) const {
  if (call.op == Op::Call) return call.aux;
  const Value& pointer = (*body_)[body_->operands(call)[0]];
  return pointer.kind == ValueKind::FuncAddr ? static_cast<i64>(pointer.bits) : kIndirect;
}

i64 SelectorCore::site_of(const Instr& instr) {
  return static_cast<i64>(trap_site(instr.location, static_cast<TrapReason>(instr.aux)));
}

}  // namespace nx
