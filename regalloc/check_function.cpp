// regalloc/check_function.cpp: the rules of machine_ir.h, except dominance, which checker.cpp proves along with the
// rest.
#include <fmt/core.h>

#include "regalloc/checker.h"

namespace nx {
namespace {

// Each gives the rule that is broken, or null.

const char* broken_tie_rule(const MachineFunction& function, std::span<const MachineOperand> list,
                            const MachineOperand& result) {
  if (result.role != OperandRole::Def) return "only a plain definition can be tied or hinted";
  if (result.detail >= std::min<size_t>(list.size(), 64) || list[result.detail].role != OperandRole::Use) {
    return "a tie or hint names no use";
  }
  const MachineOperand& input = list[result.detail];
  if (result.is_tied() && input.constraint == Constraint::Fixed) return "a tied input is fixed";
  if (!function.vregs[input.vreg].kind.is_movable_to(function.vregs[result.vreg].kind))
    return "a tie or hint joins two kinds";
  return nullptr;
}

const char* broken_operand_rule(const MachineFunction& function, const MachineOperand& operand) {
  const bool is_fixed = operand.constraint == Constraint::Fixed;
  if (!operand.vreg && is_fixed && operand.role == OperandRole::Temp) return nullptr;
  if (operand.vreg.index >= function.vregs.size()) return "an operand names no virtual register";
  const VRegInfo& info = function.vregs[operand.vreg];
  if (is_fixed && class_of(operand.fixed_reg()) != info.kind.reg_class) return "a fixed register is of another class";
  if (is_fixed && operand.role == OperandRole::EarlyDef) return "an early definition is fixed";
  return nullptr;
}

const char* broken_instr_rule(const MachineFunction& function, const MachineInstr& instr) {
  const std::span<const MachineOperand> list = function.operands_of(instr);
  for (const MachineOperand& operand : list) {
    if (const char* rule = broken_operand_rule(function, operand)) return rule;
  }
  for (const MachineOperand& operand : list) {
    if (!operand.is_tied() && operand.constraint != Constraint::Hinted) continue;
    if (const char* rule = broken_tie_rule(function, list, operand)) return rule;
  }
  const auto kind_of = [&](u32 index) { return function.vregs[list[index].vreg].kind; };
  if (instr.opcode == kCopyOpcode && (list.size() != 2 || !kind_of(1).is_movable_to(kind_of(0)))) {
    return "a copy joins two kinds";
  }
  if (instr.commutative && (list.size() < 3 || list[1].role != OperandRole::Use || list[2].role != OperandRole::Use ||
                            list[1].constraint == Constraint::Fixed || list[2].constraint == Constraint::Fixed)) {
    return "a commutative instruction lacks two inputs that can change places";
  }
  return nullptr;
}

class FunctionChecker {
 public:
  explicit FunctionChecker(const MachineFunction& function)
      : function_(function), is_placed_(function.blocks.size()), defined_in_(function.vregs.size()) {}

  std::string run() {
    if (function_.layout.empty()) return "the function has no blocks";
    for (const MachineBlockId block : function_.layout) {
      if (is_placed_[block.index]) return fmt::format("block {}: it is twice in the layout", block.index);
      is_placed_[block.index] = true;
    }
    for (const MachineBlockId block : function_.layout) {
      if (const char* rule = broken_flow_rule(block)) return fmt::format("block {}: {}", block.index, rule);
      for (const VReg param : function_.params_of(block)) {
        if (!define(param, block))
          return fmt::format("block {}: v{} cannot be its parameter", block.index, param.index);
      }
      for (const MachineInstr& instr : function_.instrs_of(block)) {
        const char* rule = broken_instr_rule(function_, instr);
        if (rule == nullptr) rule = broken_definition_rule(block, instr);
        if (rule != nullptr) return fmt::format("block {}, opcode {}: {}", block.index, instr.opcode, rule);
      }
    }
    return find_undefined_use();
  }

 private:
  const char* broken_flow_rule(MachineBlockId block) const {
    const std::span<const MachineInstr> instrs = function_.instrs_of(block);
    const std::span<const VReg> arguments = function_.arguments_of(block);
    if (instrs.empty()) return "it is empty";
    if (block == function_.layout[0] && !function_.params_of(block).empty()) return "the entry has parameters";
    if (instrs.back().opcode == kJumpOpcode && function_.successors_of(block).size() != 1)
      return "its jump has no one target";
    for (const MachineBlockId successor : function_.successors_of(block)) {
      if (successor.index >= is_placed_.size() || !is_placed_[successor.index])
        return "a successor is not in the layout";
      if (successor == function_.layout[0]) return "it leads to the entry";
      const std::span<const VReg> params = function_.params_of(successor);
      const auto fits = [&](VReg argument, VReg param) {
        return argument && function_.vregs[argument].kind.is_movable_to(function_.vregs[param].kind);
      };
      if (!std::equal(arguments.begin(), arguments.end(), params.begin(), params.end(), fits)) {
        return "its arguments do not match a successor's parameters";
      }
    }
    return nullptr;
  }

  bool define(VReg vreg, MachineBlockId block) {
    const MachineBlockId earlier = std::exchange(defined_in_[vreg.index], block);
    return !function_.vregs[vreg].is_constant() && (!earlier || earlier == block);
  }

  const char* broken_definition_rule(MachineBlockId block, const MachineInstr& instr) {
    const bool is_last = &instr == &function_.instrs_of(block).back();
    if (instr.opcode == kJumpOpcode && !is_last) return "a jump is not last";
    for (const MachineOperand& operand : function_.operands_of(instr)) {
      if (operand.role != OperandRole::Def && operand.role != OperandRole::EarlyDef) continue;
      if (is_last) return "the last instruction defines a value";
      if (!define(operand.vreg, block)) return "it defines a constant, or what another block defines";
    }
    return nullptr;
  }

  std::string find_undefined_use() const {
    const auto is_undefined = [&](VReg vreg) {
      return !defined_in_[vreg.index] && !function_.vregs[vreg].is_constant();
    };
    for (const MachineBlockId block : function_.layout) {
      for (const MachineInstr& instr : function_.instrs_of(block)) {
        for (const MachineOperand& operand : function_.operands_of(instr)) {
          if (operand.role != OperandRole::Use || !is_undefined(operand.vreg)) continue;
          return fmt::format("block {}, opcode {}: v{} is never defined", block.index, instr.opcode,
                             operand.vreg.index);
        }
      }
      for (const VReg argument : function_.arguments_of(block)) {
        if (is_undefined(argument))
          return fmt::format("block {}: argument v{} is never defined", block.index, argument.index);
      }
    }
    return {};
  }

  const MachineFunction& function_;
  std::vector<bool> is_placed_;
  std::vector<MachineBlockId> defined_in_;
};

}  // namespace

std::string check_machine_function(const MachineFunction& function) { return FunctionChecker(function).run(); }

}  // namespace nx
