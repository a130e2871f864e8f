// regalloc/liveness.cpp: one forward walk that turns operands into values and mentions. Each definition becomes a value
// of its own, so later passes see strict SSA. Fixed operands become a short claim on the register and a move.
// Needs: a function that passes `check_machine_function`. Cost: linear, plus global_ranges.cpp.
#include "regalloc/liveness.h"

#include "regalloc/global_ranges.h"
#include "support/check.h"

namespace nx {
namespace {

class LivenessBuilder {
 public:
  LivenessBuilder(const MachineFunction& function, const Flow& flow, AllocationEffort effort,
                  std::span<ValueLoc> locations, Arena& arena)
      : function_(function),
        flow_(flow),
        thorough_(effort == AllocationEffort::Thorough),
        locations_(locations),
        arena_(arena),
        values_(arena, function.vregs.size()),
        mentions_(arena, static_cast<u32>(locations.size())),
        ties_(arena, flow.instr_count()),
        distant_uses_(arena, static_cast<u32>(locations.size())),
        latest_(arena, function.vregs.size(), kNoIndex) {}

  Liveness build(u32 class_count) {
    result_.fixed = Occupancy(arena_, flow_.instr_count(), class_count);
    for (const FlowBlock& block : flow_.blocks) visit_block(block);
    result_.values = values_.items();
    result_.mentions = mentions_.items();
    result_.ties = ties_.items();
    for (LiveValue& value : values_) value.ranges = {&value.home, 1};
    resolve_distant_uses();
    find_global_ranges(flow_, distant_uses_.items(), result_, arena_);
    result_.param_values = arena_.array<u32>(function_.params.size(), kNoIndex);
    if (!function_.params.empty()) record_param_values();
    return result_;
  }

 private:
  void visit_block(const FlowBlock& block) {
    block_ = &block;
    constants_from_ = block.from;
    const MachineBlock& source = function_.blocks[block.id];
    const auto first_param = static_cast<u32>(function_.operands.size());
    for (u32 index = source.params.offset; index < source.params.offset + source.params.size; ++index) {
      define(function_.params[index], first_param + index, block.from, block.from + 1, Need::Transfer);
    }
    Position position = block.from;
    for (const MachineInstr& instr : function_.instrs_of(block.id)) {
      visit_instr(instr, position);
      position += kMomentCount;
    }
    for (u32 index = source.arguments.offset; index < source.arguments.offset + source.arguments.size; ++index) {
      read_by_move(function_.params[index], first_param + index, block.to - 1, Need::Transfer);
    }
  }

  void visit_instr(const MachineInstr& instr, Position start) {
    const std::span<const MachineOperand> list = function_.operands_of(instr);
    if (instr.opcode == kCopyOpcode) return visit_copy(instr, start);
    const u32 first_mention = mentions_.size();
    u64 moved_inputs = 0;
    bool has_fixed_output = false;
    for (const MachineOperand& operand : list) {
      if (operand.role == OperandRole::Use) continue;
      if (operand.is_tied()) moved_inputs |= u64{1} << operand.detail;
      has_fixed_output |= operand.constraint == Constraint::Fixed;
    }
    for (u32 index = 0; index < list.size(); ++index) {
      if (list[index].role != OperandRole::Use) continue;
      if (index < 64 && (moved_inputs >> index & 1) != 0) {
        read_by_move(list[index].vreg, instr.first_operand + index, start, Need::Anywhere);
      } else if (moved_inputs == 0 || !shares_tied_register(list, index)) {
        visit_use(list[index], instr.first_operand + index, start);
      }
    }
    for (u32 index = 0; index < list.size(); ++index) {
      if (list[index].role == OperandRole::Use) continue;
      visit_output(list[index], instr.first_operand + index, start, has_fixed_output);
      if (list[index].constraint >= Constraint::Tied) add_tie(instr, index, first_mention);
    }
    if (instr.clobbers != 0) {
      result_.fixed.take(function_.clobber_sets[instr.clobbers], start + kClobber);
      constants_from_ = start + kMomentCount;
    }
  }

  void visit_copy(const MachineInstr& instr, Position start) {
    const std::span<const MachineOperand> list = function_.operands_of(instr);
    const u32 input = mentions_.size();
    read_by_move(list[1].vreg, instr.first_operand + 1, start, Need::Anywhere);
    const u32 result = mentions_.size();
    define(list[0].vreg, instr.first_operand, start + kUse, start + kMomentCount, Need::Anywhere);
    if (input != result) ties_.push_back({result, input});
  }

  void visit_use(const MachineOperand& operand, u32 index, Position start) {
    const VRegInfo& info = function_.vregs[operand.vreg];
    if (operand.constraint == Constraint::Fixed) {
      claim(operand.fixed_reg(), info.kind, start + kUse, start + kClobber);
      read_by_move(operand.vreg, index, start, Need::Anywhere);
      const u32 value = latest_[operand.vreg];
      if (value != kNoIndex && !info.is_constant() && !flow_.is_cold(start)) suggest(value, operand.fixed_reg());
      return;
    }
    const Need need = operand.constraint == Constraint::Any ? Need::Anywhere : Need::Register;
    if (info.is_constant())
      return read_constant(operand.vreg, index, start + kUse, info.addressable ? need : Need::Register);
    read(operand.vreg, index, start + kUse, need);
  }

  void visit_output(const MachineOperand& operand, u32 index, Position start, bool has_fixed_output) {
    const Position end = start + kMomentCount;
    if (operand.role == OperandRole::Temp) {
      const RegKind kind = operand.vreg ? function_.vregs[operand.vreg].kind : RegKind{};
      if (operand.constraint == Constraint::Fixed)
        return claim(operand.fixed_reg(), kind, start + kUse, start + kDefine);
      const u32 value = new_value(kind, start + kUse, end);
      return mentions_.push_back({start + kUse, value, index, kMomentCount - kUse, Need::Register, true});
    }
    if (operand.constraint == Constraint::Fixed) {
      // The claim ends before the value starts, so the value can stay in the register.
      claim(operand.fixed_reg(), function_.vregs[operand.vreg].kind, start + kClobber, start + kDefine);
      return suggest(define(operand.vreg, index, start + kDefine, end, Need::Anywhere), operand.fixed_reg());
    }
    // Starting at the clobber keeps a plain definition out of the fixed ones' registers.
    const Moment moment = operand.is_tied() || operand.role == OperandRole::EarlyDef ? kUse
                          : has_fixed_output                                         ? kClobber
                                                                                     : kDefine;
    const bool anywhere = operand.constraint == Constraint::Any || operand.constraint == Constraint::TiedAny;
    define(operand.vreg, index, start + moment, end, anywhere ? Need::Anywhere : Need::Register);
  }

  void add_tie(const MachineInstr& instr, u32 result, u32 first_mention) {
    const u32 input = function_.operands_of(instr)[result].detail;
    Tie tie{mentions_.size() - 1, kNoIndex};
    for (u32 mention = first_mention; mention < tie.result; ++mention) {
      const u32 index = mentions_[mention].operand - instr.first_operand;
      if (function_.vregs[function_.operands_of(instr)[index].vreg].is_constant()) continue;
      if (index == input) tie.input = mention;
      if (index == 2 && result == 0 && may_exchange_inputs(instr)) tie.other_input = mention;
    }
    if (tie.input != kNoIndex) ties_.push_back(tie);
  }

  // Not if the instruction reads either of them a second time.
  bool may_exchange_inputs(const MachineInstr& instr) const {
    const std::span<const MachineOperand> list = function_.operands_of(instr);
    const auto repeats = [&](const MachineOperand& other) {
      return other.vreg == list[1].vreg || other.vreg == list[2].vreg;
    };
    return instr.commutative && list[1].vreg != list[2].vreg && std::none_of(list.begin() + 3, list.end(), repeats);
  }

  u32 new_value(RegKind kind, Position from, Position to) {
    const u32 value = values_.size();
    values_.push_back({.home = {from, to, value}, .kind = kind});
    return value;
  }

  u32 define(VReg vreg, u32 operand, Position from, Position to, Need need) {
    const u32 value = new_value(function_.vregs[vreg].kind, from, to);
    mentions_.push_back({from, value, operand, static_cast<u8>(to - from), need, true});
    return latest_[vreg] = value;
  }

  void read(VReg vreg, u32 operand, Position at, Need need) {
    const u32 value = latest_[vreg];
    if (value != kNoIndex && values_[value].home.from >= block_->from) {
      values_[value].home.to = std::max(values_[value].home.to, at + 1);
      values_[value].is_used = true;
      return mentions_.push_back({at, value, operand, 1, need});
    }
    // The definition may come later in the layout, so the virtual register stands in for the value until the end.
    distant_uses_.push_back(mentions_.size());
    mentions_.push_back({at, vreg.index, operand, 1, need});
  }

  void read_by_move(VReg vreg, u32 operand, Position at, Need need) {
    const VRegInfo& info = function_.vregs[vreg];
    if (!info.is_constant()) return read(vreg, operand, at, need);
    locations_[operand] = function_.constants[info.constant];
  }

  // A constant lives throughout a loop nest that uses it; elsewhere, between uses in one block with no call between.
  void read_constant(VReg vreg, u32 operand, Position at, Need need) {
    const VRegInfo& info = function_.vregs[vreg];
    const bool hoisted = thorough_ && block_->loop != kNoIndex;
    if (!hoisted && need == Need::Anywhere) return read_by_move(vreg, operand, at, need);
    u32& value = latest_[vreg];
    if (value == kNoIndex || values_[value].home.to <= (thorough_ && !hoisted ? constants_from_ : at)) {
      const FlowLoop* nest = hoisted ? &flow_.loops[flow_.loops[block_->loop].outermost] : nullptr;
      value = hoisted ? new_value(info.kind, nest->from, nest->to) : new_value(info.kind, at, at + 1);
      values_[value].constant = info.constant;
    }
    values_[value].home.to = std::max(values_[value].home.to, at + 1);
    mentions_.push_back({at, value, operand, 1, need});
  }

  void claim(PhysReg reg, RegKind kind, Position from, Position to) {
    for (u32 unit = 0; unit < kind.units(); ++unit) result_.fixed.take(reg_index(reg) + unit, from, to);
  }

  void suggest(u32 value, PhysReg reg) {
    if (values_[value].hint == PhysReg::None) values_[value].hint = reg;
  }

  void resolve_distant_uses() {
    for (const u32 use : distant_uses_) {
      const u32 value = latest_[VReg(mentions_[use].value)];
      NX_CHECK(value != kNoIndex);
      mentions_[use].value = value;
      values_[value].is_used = true;
    }
  }

  void record_param_values() {
    for (const Mention& mention : mentions_) {
      if (mention.need == Need::Transfer)
        result_.param_values[mention.operand - function_.operands.size()] = mention.value;
    }
  }

  const MachineFunction& function_;
  const Flow& flow_;
  const bool thorough_;
  std::span<ValueLoc> locations_;
  Arena& arena_;
  Liveness result_;
  ArenaVector<LiveValue> values_;
  ArenaVector<Mention> mentions_;
  ArenaVector<Tie> ties_;
  ArenaVector<u32> distant_uses_;
  SideTable<VReg, u32> latest_;  // the value that each virtual register was last given
  const FlowBlock* block_ = nullptr;
  Position constants_from_ = 0;  // the start of the block, or the end of its latest instruction with clobbers
};

}  // namespace

Liveness analyze_liveness(const MachineFunction& function, const Flow& flow, u32 class_count, AllocationEffort effort,
                          std::span<ValueLoc> locations, Arena& arena) {
  return LivenessBuilder(function, flow, effort, locations, arena).build(class_count);
}

}  // namespace nx
