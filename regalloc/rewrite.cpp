// regalloc/rewrite.cpp: adds the moves that fixed and tied operands, copies and jumps ask for to those between
// intervals, and orders each set. An edge's moves go before its jump, at the start of its target if it has no other way
// in, or else in a new block. Cost: linear.
#include "regalloc/rewrite.h"

#include "regalloc/parallel_moves.h"

namespace nx {
namespace {

std::array<u8, kRegClassCount> widest_values(const MachineFunction& function) {
  std::array<u8, kRegClassCount> widest{};
  for (const VRegInfo& info : function.vregs) {
    u8& size = widest[static_cast<u32>(info.kind.reg_class)];
    size = std::max(size, info.kind.size);
  }
  return widest;
}

class Rewriter final : SpareRegisters {
 public:
  Rewriter(const MachineFunction& function, const RegisterFile& registers, const Flow& flow, const Liveness& liveness,
           const Assignment& assignment, const Resolution& resolution, Arena& arena, Allocation& result)
      : function_(function),
        registers_(registers),
        flow_(flow),
        liveness_(liveness),
        assignment_(assignment),
        resolution_(resolution),
        result_(result),
        moves_(registers, widest_values(function), result.slots, arena),
        entry_of_(arena.uninitialized<MachineBlockId>(flow.blocks.size())),
        out_of_line_(arena) {}

  void run() {
    for (const FlowBlock& block : flow_.blocks) {
      write_block(block);
      write_edges(block);
    }
    result_.layout.insert(result_.layout.end(), out_of_line_.begin(), out_of_line_.end());
  }

 private:
  RegSet spare_registers() const override {
    RegSet spare = assignment_.cheap;
    for (u32 reg = 0; reg < kRegClassCount * kRegsPerClass; ++reg) {
      const auto name = static_cast<PhysReg>(reg);
      if (spare.has(name) && assignment_.taken.is_taken(reg, after_moves_)) spare.remove(name);
    }
    return spare;
  }

  void add_moves(u32 place) {
    for (u32 index = resolution_.first_move[place]; index != kNoIndex; index = resolution_.moves[index].next) {
      moves_.add(resolution_.moves[index].edit.to, resolution_.moves[index].edit.from);
    }
  }

  void flush_moves(Position after_moves) {
    if (!moves_.empty()) write_moves(after_moves);
  }

  void write_moves(Position after_moves) {
    after_moves_ = after_moves;
    const auto first = static_cast<u32>(result_.edits.size());
    moves_.resolve(*this, result_.edits);
    for (u32 index = first; index < result_.edits.size(); ++index) {
      result_.steps.push_back(Step::edit(index));
      note(result_.edits[index].to);
      note(result_.edits[index].from);
    }
  }

  void note(const ValueLoc& location) {
    if (location.is_register()) return mentioned_.add(location.reg, location.type.units());
    touches_frame_ |= location.kind != VL_REMAT;
  }

  void begin_block() {
    first_step_ = static_cast<u32>(result_.steps.size());
    mentioned_ = {};
    touches_frame_ = false;
  }

  AllocatedBlock end_block(u8 loop_depth, bool cold) {
    const RegSet saved = mentioned_ & registers_.callee_saved;
    result_.used_callee_saved = result_.used_callee_saved | saved;
    const Range steps{first_step_, static_cast<u32>(result_.steps.size()) - first_step_};
    return {steps, {}, loop_depth, cold, touches_frame_ || !saved.empty()};
  }

  bool ends_in_jump(const FlowBlock& block) const { return function_.instrs_of(block.id).back().opcode == kJumpOpcode; }

  void write_block(const FlowBlock& block) {
    begin_block();
    if (block.in_edges.size == 1) {
      const u32 edge = flow_.edges_into(block)[0];
      if (!ends_in_jump(flow_.blocks[flow_.edges[edge].from])) add_moves(Resolution::moves_on_edge(flow_, edge));
      flush_moves(block.from);
    }
    const MachineBlock& source = function_.blocks[block.id];
    for (u32 offset = 0; offset < source.instrs.size; ++offset) {
      const u32 number = instr_at(block.from) + offset;
      add_moves(Resolution::stores_before(number));
      flush_moves(position_of(number, kBefore));
      add_moves(Resolution::moves_before(number));
      write_instr(block, source.instrs.offset + offset, number);
    }
    result_.blocks[block.id] = end_block(source.loop_depth, source.cold);
    result_.layout.push_back(block.id);
  }

  void write_instr(const FlowBlock& block, u32 index, u32 number) {
    const MachineInstr& instr = function_.instrs[index];
    const std::span<const MachineOperand> list = function_.operands_of(instr);
    ValueLoc* const locations = result_.operands.data() + instr.first_operand;
    if (instr.opcode == kCopyOpcode) {
      moves_.add(locations[0], locations[1]);
      return flush_moves(position_of(number, kUse));
    }
    bool has_fixed_def = false;
    for (u32 operand = 0; operand < list.size(); ++operand) {
      if (list[operand].is_tied()) tie_input(list, operand, locations);
      if (list[operand].constraint != Constraint::Fixed) continue;
      has_fixed_def |= list[operand].role == OperandRole::Def;
      if (list[operand].role == OperandRole::Def) continue;
      const ValueLoc fixed = fixed_location(list[operand]);
      if (list[operand].role == OperandRole::Use) moves_.add(fixed, locations[operand]);
      locations[operand] = fixed;
    }
    flush_moves(position_of(number, kUse));
    if (instr.opcode == kJumpOpcode) write_jump_moves(block);
    result_.steps.push_back(Step::instr(index));
    if (has_fixed_def) write_fixed_results(list, locations, number);
    for (u32 operand = 0; operand < list.size(); ++operand) note(locations[operand]);
    if (instr.clobbers != 0) mentioned_ = mentioned_ | function_.clobber_sets[instr.clobbers];
  }

  ValueLoc fixed_location(const MachineOperand& operand) const {
    const RegKind kind = operand.vreg ? function_.vregs[operand.vreg].kind : RegKind{class_of(operand.fixed_reg()), 1};
    return ValueLoc::in_register(kind, operand.fixed_reg());
  }

  void tie_input(std::span<const MachineOperand> list, u32 result, ValueLoc* locations) {
    const u32 input = list[result].detail;
    moves_.add(locations[result], locations[input]);
    for (u32 operand = 0; operand < list.size(); ++operand) {
      const bool shares = operand == input || (result == 0 && shares_tied_register(list, operand));
      if (shares) locations[operand] = locations[result];
    }
  }

  void write_fixed_results(std::span<const MachineOperand> list, ValueLoc* locations, u32 number) {
    for (u32 operand = 0; operand < list.size(); ++operand) {
      if (list[operand].constraint != Constraint::Fixed || list[operand].role != OperandRole::Def) continue;
      const ValueLoc fixed = fixed_location(list[operand]);
      moves_.add(std::exchange(locations[operand], fixed), fixed);
    }
    flush_moves(position_of(number, kDefine));
  }

  void write_jump_moves(const FlowBlock& block) {
    const FlowBlock& target = flow_.blocks[flow_.edges_out_of(block)[0].to];
    const Range arguments = function_.blocks[block.id].arguments;
    const Range params = function_.blocks[target.id].params;
    const ValueLoc* const locations = result_.operands.data() + function_.operands.size();
    add_moves(Resolution::moves_on_edge(flow_, block.out_edges.offset));
    for (u32 index = 0; index < arguments.size; ++index) {
      if (!liveness_.values[liveness_.param_values[params.offset + index]].is_used) continue;
      const ValueLoc& to = locations[params.offset + index];
      const u32 argument = liveness_.param_values[arguments.offset + index];
      const bool is_there = to.is_slot() && argument != kNoIndex && resolution_.stored_in[argument] == to.index;
      if (!is_there) moves_.add(to, locations[arguments.offset + index]);
    }
    flush_moves(target.from);
  }

  void write_edges(const FlowBlock& block) {
    for (u32 edge = block.out_edges.offset; edge < block.out_edges.offset + block.out_edges.size; ++edge) {
      const FlowBlock& target = flow_.blocks[flow_.edges[edge].to];
      const bool needs_block = resolution_.first_move[Resolution::moves_on_edge(flow_, edge)] != kNoIndex &&
                               target.in_edges.size > 1 && !ends_in_jump(block);
      entry_of_[flow_.edges[edge].to] = needs_block ? write_edge_block(block, target, edge) : target.id;
    }
    const std::span<const MachineBlockId> successors = function_.successors_of(block.id);
    result_.blocks[block.id].successors = {static_cast<u32>(result_.successors.size()),
                                           static_cast<u32>(successors.size())};
    for (const MachineBlockId successor : successors)
      result_.successors.push_back(entry_of_[flow_.number_of[successor]]);
  }

  MachineBlockId write_edge_block(const FlowBlock& block, const FlowBlock& target, u32 edge) {
    begin_block();
    add_moves(Resolution::moves_on_edge(flow_, edge));
    flush_moves(target.from);
    result_.steps.push_back(Step::added_jump());
    const MachineBlock& before = function_.blocks[block.id];
    const MachineBlock& after = function_.blocks[target.id];
    AllocatedBlock added = end_block(std::min(before.loop_depth, after.loop_depth), before.cold || after.cold);
    added.successors = append_range<MachineBlockId>(result_.successors, {&target.id, 1});
    const MachineBlockId id = result_.blocks.add(added);
    // In line, the block is fallen into. That suits a back edge or one that fell through, and would slow any other.
    if (target.from <= block.to) {
      result_.layout.push_back(id);
    } else {
      out_of_line_.push_back(id);
    }
    return id;
  }

  const MachineFunction& function_;
  const RegisterFile& registers_;
  const Flow& flow_;
  const Liveness& liveness_;
  const Assignment& assignment_;
  const Resolution& resolution_;
  Allocation& result_;
  ParallelMoves moves_;
  Position after_moves_ = 0;
  std::span<MachineBlockId> entry_of_;  // for each successor of the block at hand, the block that leads there
  ArenaVector<MachineBlockId> out_of_line_;
  // These describe the block at hand.
  u32 first_step_ = 0;
  RegSet mentioned_;
  bool touches_frame_ = false;
};

// Drops the blocks that only jump, except the entry and any cycle of them.
void bypass_empty_blocks(const MachineFunction& function, Arena& arena, Allocation& result) {
  SideTable<MachineBlockId, MachineBlockId> destination(arena, result.blocks.size());
  const auto only_jumps = [&](MachineBlockId block) {
    const std::span<const Step> steps = result.steps_of(block);
    return steps.size() == 1 && Allocation::instr(function, steps[0]).opcode == kJumpOpcode &&
           block != result.layout[0];
  };
  for (const MachineBlockId start : result.layout) {
    MachineBlockId block = start;
    for (; !destination[block]; block = only_jumps(block) ? result.successors_of(block)[0] : block)
      destination[block] = block;
    const MachineBlockId end = destination[block];
    for (MachineBlockId step = start; step != block; step = result.successors_of(step)[0]) destination[step] = end;
  }
  for (MachineBlockId& successor : result.successors) successor = destination[successor];
  std::erase_if(result.layout, [&](MachineBlockId block) { return destination[block] != block; });
}

}  // namespace

void rewrite(const MachineFunction& function, const RegisterFile& registers, const Flow& flow, const Liveness& liveness,
             const Assignment& assignment, const Resolution& resolution, Arena& arena, Allocation& result) {
  Rewriter(function, registers, flow, liveness, assignment, resolution, arena, result).run();
  bypass_empty_blocks(function, arena, result);
}

}  // namespace nx
