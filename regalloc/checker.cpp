// regalloc/checker.cpp: runs the allocated code on symbols. It walks the function and the allocation side by side,
// tracks which virtual registers each place holds, and keeps at a join only what every path agrees on, until nothing
// changes. The method is that of regalloc2's checker. Cost: blocks times places; it runs only on request.
#include "regalloc/checker.h"

#include <fmt/core.h>

#include <iterator>
#include <optional>
#include <set>

#include "regalloc/symbolic_state.h"

namespace nx {
namespace {

bool places_overlap(const ValueLoc& a, const ValueLoc& b) {
  if (a.is_slot() && b.is_slot()) return a.index == b.index;
  return a.is_register() && b.is_register() && reg_index(a.reg) < reg_index(b.reg) + b.type.units() &&
         reg_index(b.reg) < reg_index(a.reg) + a.type.units();
}

bool is_same_place(const ValueLoc& a, const ValueLoc& b) {
  return a.kind == b.kind && a.reg == b.reg && a.index == b.index;
}

// Whether two operands of one instruction, the first of them not a use, must be in different places.
bool must_be_apart(const MachineOperand& output, const MachineOperand& other) {
  if (other.role == OperandRole::Use) return output.role != OperandRole::Def;
  const bool has_temp = output.role == OperandRole::Temp || other.role == OperandRole::Temp;
  return !has_temp || output.constraint != Constraint::Fixed || other.constraint != Constraint::Fixed;
}

class AllocationChecker {
 public:
  AllocationChecker(const MachineFunction& function, const RegisterFile& registers, const Allocation& allocation)
      : function_(function),
        registers_(registers),
        offered_(registers.offered()),
        allocation_(allocation),
        state_(function, allocation),
        rank_(allocation.blocks.size(), kAbsent),
        entry_facts_(allocation.blocks.size()) {}

  // Facts only ever shrink, so a use that fails on any visit would fail at the fixed point too.
  std::string run() {
    for (u32 rank = 0; rank < allocation_.layout.size(); ++rank) rank_[allocation_.layout[rank].index] = rank;
    if (rank_[function_.layout[0].index] != 0) return "the entry is not first";
    arrive(function_.layout[0]);
    while (!pending_.empty() && fault_.empty()) {
      const MachineBlockId block = allocation_.layout[pending_.extract(pending_.begin()).value()];
      state_.restore(*entry_facts_[block.index]);
      run_block(block);
      if (fault_.empty()) follow_edges(block);
    }
    return fault_;
  }

 private:
  static constexpr u32 kAbsent = ~u32{0};

  bool expect(bool holds, const char* fault) {
    if (holds || !fault_.empty()) return holds;
    fault_ = fmt::format("block {}, step {}: {}", block_.index, step_, fault);
    return false;
  }

  void arrive(MachineBlockId block) {
    std::optional<std::vector<HeldFact>>& known = entry_facts_[block.index];
    std::vector<HeldFact> facts = state_.save();
    if (known) {
      std::vector<HeldFact> agreed;
      std::set_intersection(known->begin(), known->end(), facts.begin(), facts.end(), std::back_inserter(agreed));
      if (agreed.size() == known->size()) return;
      facts = std::move(agreed);
    }
    known = std::move(facts);
    pending_.insert(rank_[block.index]);
  }

  // Copies and jumps only rename. That commutes with edits, so it can wait until the next real instruction.
  void rename_for(MachineBlockId block, const MachineInstr& instr) {
    const std::span<const MachineOperand> list = function_.operands_of(instr);
    if (instr.opcode == kCopyOpcode) return state_.rename({&list[0].vreg, 1}, {&list[1].vreg, 1});
    if (!expect(instr.opcode == kJumpOpcode, "an instruction is missing")) return;
    state_.rename(function_.params_of(function_.successors_of(block)[0]), function_.arguments_of(block));
  }

  void run_block(MachineBlockId block) {
    block_ = block;
    step_ = 0;
    const Range instrs = function_.blocks[block].instrs;
    const u32 end = instrs.offset + instrs.size;
    u32 next = instrs.offset;
    for (const Step step : allocation_.steps_of(block)) {
      if (!expect(next < end, "a step follows the last instruction") || !fault_.empty()) return;
      if (step.is_edit()) {
        run_edit(allocation_.edits[step.index()]);
      } else if (expect(step.index() >= next && step.index() < end, "an instruction is out of order")) {
        for (; next < step.index(); ++next) rename_for(block, function_.instrs[next]);
        const MachineInstr& instr = function_.instrs[next++];
        instr.opcode == kJumpOpcode ? rename_for(block, instr) : run_instr(instr);
      }
      ++step_;
    }
    expect(next == end, "an instruction is missing");
  }

  void follow_edges(MachineBlockId block) {
    const std::span<const MachineBlockId> intended = function_.successors_of(block);
    const std::span<const MachineBlockId> actual = allocation_.successors_of(block);
    if (!expect(intended.size() == actual.size(), "the number of successors has changed")) return;
    const std::vector<HeldFact> facts = intended.size() > 1 ? state_.save() : std::vector<HeldFact>();
    for (size_t index = 0; index < intended.size() && fault_.empty(); ++index) {
      if (index > 0) state_.restore(facts);
      follow_edge(intended[index], actual[index]);
    }
  }

  void follow_edge(MachineBlockId intended, MachineBlockId actual) {
    if (!expect(rank_[actual.index] != kAbsent, "a successor is not in the layout")) return;
    if (actual.index >= function_.blocks.size()) actual = run_added_block(actual);
    for (size_t left = function_.layout.size(); intended != actual && fault_.empty(); --left) {
      if (!expect(left > 0 && rank_[intended.index] == kAbsent, "an edge leads to the wrong block")) return;
      for (const MachineInstr& instr : function_.instrs_of(intended)) rename_for(intended, instr);
      if (fault_.empty()) intended = function_.successors_of(intended)[0];
    }
    if (fault_.empty() && expect(rank_[actual.index] != kAbsent, "a successor is not in the layout")) arrive(actual);
  }

  MachineBlockId run_added_block(MachineBlockId block) {
    block_ = block;
    const std::span<const Step> steps = allocation_.steps_of(block);
    for (step_ = 0; step_ + 1 < steps.size() && expect(steps[step_].is_edit(), "an added block computes"); ++step_) {
      run_edit(allocation_.edits[steps[step_].index()]);
    }
    expect(steps.back() == Step::added_jump(), "an added block does not end in a jump");
    return allocation_.successors_of(block)[0];
  }

  bool check_place(const ValueLoc& place) {
    bool needs_frame = place.kind != VL_REMAT;
    if (place.is_register()) {
      if (!expect(class_of(place.reg) == place.type.reg_class, "a register is of the wrong class")) return false;
      if (!expect(reg_number(place.reg) % place.type.units() == 0, "a group is not aligned")) return false;
      RegSet set;
      set.add(place.reg, place.type.units());
      needs_frame = check_saved(set);
    } else if (place.is_slot()) {
      const bool fits = place.index < allocation_.slots.size() &&
                        allocation_.slots[place.index].size >= place.type.size &&
                        allocation_.slots[place.index].reg_class == place.type.reg_class;
      if (!expect(fits, "a slot cannot hold its value")) return false;
    }
    return expect(!needs_frame || allocation_.blocks[block_].needs_frame, "the block is not said to need the frame");
  }

  // Whether any of them is callee-saved.
  bool check_saved(const RegSet& set) {
    const RegSet saved = set & registers_.callee_saved;
    expect((saved & allocation_.used_callee_saved) == saved, "a callee-saved register is not reported");
    return !saved.empty();
  }

  void run_edit(const Edit& edit) {
    const bool is_possible =
        (edit.to.is_register() || (edit.to.is_slot() && edit.from.is_register())) && edit.to.type == edit.from.type;
    if (!expect(is_possible, "an edit is no move, spill, reload or constant")) return;
    if (check_place(edit.to) && check_place(edit.from)) expect(state_.apply(edit), "an edit makes an unknown constant");
  }

  bool meets_constraint(const MachineOperand& operand, const ValueLoc& place, std::span<const ValueLoc> places) const {
    const bool is_offered = place.is_register() && offered_.has_group(place.reg, place.type.units());
    switch (operand.constraint) {
      case Constraint::Register:
      case Constraint::Hinted: return is_offered;
      case Constraint::Any:
        return is_offered || place.is_slot() || (place.is_constant() && function_.vregs[operand.vreg].addressable);
      case Constraint::Fixed: return place.is_register() && place.reg == operand.fixed_reg();
      case Constraint::Tied: return is_offered && is_same_place(place, places[operand.detail]);
      case Constraint::TiedAny: return (is_offered || place.is_slot()) && is_same_place(place, places[operand.detail]);
    }
    return false;
  }

  static bool is_tied_input(std::span<const MachineOperand> list, size_t index) {
    return std::any_of(list.begin(), list.end(),
                       [=](const MachineOperand& o) { return o.is_tied() && o.detail == index; });
  }

  void check_constraints(std::span<const MachineOperand> list, std::span<const ValueLoc> places) {
    for (size_t index = 0; index < list.size(); ++index) {
      const MachineOperand& operand = list[index];
      if (!check_place(places[index])) return;
      expect(is_tied_input(list, index) || meets_constraint(operand, places[index], places),
             "an operand breaks its constraint");
      if (operand.role == OperandRole::Use) continue;
      expect(!operand.vreg || function_.vregs[operand.vreg].kind == places[index].type, "an output has the wrong kind");
      for (size_t other = 0; other < list.size(); ++other) {
        if (other == index || !places_overlap(places[index], places[other])) continue;
        expect(!must_be_apart(operand, list[other]), "two operands overlap");
        if (operand.is_tied())
          expect(list[other].vreg == list[operand.detail].vreg, "a tied result overwrites another input");
      }
    }
  }

  bool finds_inputs(std::span<const MachineOperand> list, std::span<const ValueLoc> places, bool exchanged) const {
    for (size_t index = 0; index < list.size(); ++index) {
      if (list[index].role != OperandRole::Use) continue;
      const VReg vreg = list[exchanged && (index == 1 || index == 2) ? 3 - index : index].vreg;
      // A tied input is copied only as far as the result reaches.
      const bool is_in_result = list[0].is_tied() && is_same_place(places[index], places[0]);
      const u8 size =
          is_in_result || is_tied_input(list, index) ? places[index].type.size : function_.vregs[vreg].kind.size;
      if (!state_.holds(places[index], vreg, size)) return false;
    }
    return true;
  }

  void run_instr(const MachineInstr& instr) {
    const std::span<const MachineOperand> list = function_.operands_of(instr);
    const std::span<const ValueLoc> places = allocation_.operands_of(instr);
    expect(instr.opcode != kCopyOpcode, "a copy is left for the emitter");
    check_constraints(list, places);
    if (!fault_.empty()) return;
    if (!finds_inputs(list, places, false) && !(instr.commutative && finds_inputs(list, places, true))) {
      expect(false, fmt::format("an input of opcode {} is not where it is read", instr.opcode).c_str());
    }
    if (instr.clobbers != 0) {
      check_saved(function_.clobber_sets[instr.clobbers]);
      state_.erase(function_.clobber_sets[instr.clobbers]);
    }
    for (size_t index = 0; index < list.size(); ++index) {
      if (list[index].role == OperandRole::Temp) state_.erase(places[index]);
    }
    for (size_t index = 0; index < list.size(); ++index) {
      const OperandRole role = list[index].role;
      if (role == OperandRole::Def || role == OperandRole::EarlyDef) state_.define(places[index], list[index].vreg);
    }
  }

  const MachineFunction& function_;
  const RegisterFile& registers_;
  const RegSet offered_;
  const Allocation& allocation_;
  SymbolicState state_;
  std::vector<u32> rank_;  // each block's place in the allocation's layout
  std::vector<std::optional<std::vector<HeldFact>>> entry_facts_;
  std::set<u32> pending_;  // ranks
  MachineBlockId block_;
  u32 step_ = 0;
  std::string fault_;
};

}  // namespace

std::string check_allocation(const MachineFunction& function, const RegisterFile& registers,
                             const Allocation& allocation) {
  return AllocationChecker(function, registers, allocation).run();
}

}  // namespace nx
