// regalloc/machine_ir.h: a function after instruction selection. Opcodes mean nothing here: the allocator sees only
// operands, clobbers and control flow.
//
// Rules, which the checker enforces:
// - A virtual register is a constant, a block parameter, or is defined in one block, which dominates its uses. Within
//   that block it may be defined again any number of times; other blocks see the last definition.
// - Every block ends in an instruction that defines nothing (temporaries are fine). Only `kJumpOpcode` passes
//   arguments, so only jumps lead to a block with parameters. Critical edges and repeated successors are fine.
// - The first block has no parameters or predecessors: a pseudo-instruction with fixed definitions receives the
//   function's arguments. Every block is reachable.
// - An instruction may loop inside itself, or leave for good (a failed check), without any block for that.
// - Moves, loads, stores and constants may be put between any two instructions. Where flags pass from one instruction
//   to the next, either make the two one instruction, or emit those edits without touching the flags.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <span>
#include <vector>

#include "regalloc/registers.h"
#include "support/id.h"

namespace nx {

using VReg = Id<struct VRegTag>;
using MachineBlockId = Id<struct MachineBlockTag>;

// An instruction reads its uses, then destroys its clobbers, then writes its definitions.
enum class OperandRole : u8 {
  Use,
  Def,       // may share a register with a use
  EarlyDef,  // written before the last use is read, so it shares a register with nothing
  Temp,      // scratch: shares a register with no other operand, and has no value before or after
};

enum class Constraint : u8 {
  Register,
  Any,      // a register, a spill slot or an addressable constant
  Fixed,    // the register `detail`
  Tied,     // a definition in the register that use number `detail` is in; that use is copied first if it lives on
  TiedAny,  // the same, but the two may be a spill slot
  Hinted,   // a definition in any register, best in that of use number `detail`
};

struct MachineOperand {
  VReg vreg;
  OperandRole role = OperandRole::Use;
  Constraint constraint = Constraint::Register;
  u8 detail = 0;

  PhysReg fixed_reg() const { return static_cast<PhysReg>(detail); }
  bool is_tied() const { return constraint == Constraint::Tied || constraint == Constraint::TiedAny; }
};
static_assert(sizeof(MachineOperand) == 8);

// Short names for selectors: `code.add(Add, {tied(sum, 1), use(left), use_any(right)})`.
namespace operands {

constexpr MachineOperand use(VReg vreg) { return {vreg}; }
constexpr MachineOperand use_any(VReg vreg) { return {vreg, OperandRole::Use, Constraint::Any}; }
constexpr MachineOperand def(VReg vreg) { return {vreg, OperandRole::Def}; }
constexpr MachineOperand def_any(VReg vreg) { return {vreg, OperandRole::Def, Constraint::Any}; }
constexpr MachineOperand early_def(VReg vreg) { return {vreg, OperandRole::EarlyDef}; }
// `vreg` only gives the kind, so one can serve any number of temporaries.
constexpr MachineOperand temp(VReg vreg) { return {vreg, OperandRole::Temp}; }

// `input` counts all operands from 0, and names a plain `use`. A tied definition shares its register with no other use,
// unless that reads the same virtual register. `vreg` may be the input's own.
constexpr MachineOperand tied(VReg vreg, u8 input) { return {vreg, OperandRole::Def, Constraint::Tied, input}; }
constexpr MachineOperand tied_any(VReg vreg, u8 input) { return {vreg, OperandRole::Def, Constraint::TiedAny, input}; }
constexpr MachineOperand hinted(VReg vreg, u8 input) { return {vreg, OperandRole::Def, Constraint::Hinted, input}; }

// No other use shares the register of a fixed use. If the instruction destroys it, also clobber or define it.
constexpr MachineOperand use_fixed(VReg vreg, PhysReg reg) {
  return {vreg, OperandRole::Use, Constraint::Fixed, static_cast<u8>(reg)};
}
// May share its register with any use. To prevent that, add a `temp_fixed` of the same register.
constexpr MachineOperand def_fixed(VReg vreg, PhysReg reg) {
  return {vreg, OperandRole::Def, Constraint::Fixed, static_cast<u8>(reg)};
}
// A clobber that no use may be in either, such as `rdx` in a division.
constexpr MachineOperand temp_fixed(PhysReg reg) {
  return {VReg(), OperandRole::Temp, Constraint::Fixed, static_cast<u8>(reg)};
}

}  // namespace operands

constexpr u16 kCopyOpcode = 0;  // becomes edits or nothing, so an emitter never sees it
constexpr u16 kJumpOpcode = 1;  // to the block's one successor
constexpr u16 kFirstTargetOpcode = 2;

struct MachineInstr {
  u16 opcode = 0;
  u16 operand_count = 0;
  u32 first_operand = 0;
  u8 clobbers = 0;           // from `MachineFunction::clobber_set`; 0 is the empty set
  bool commutative = false;  // operand 0 is tied or hinted to operand 1, and operands 1 and 2 may change places

  // The rest is the target's.
  u8 size = 0;
  u8 condition = 0;
  u8 scale = 0;
  u8 mode = 0;
  u16 extra = 0;
  i32 displacement = 0;
  u32 origin = 0;  // the IR instruction that this came from
  i64 immediate = 0;
};
static_assert(sizeof(MachineInstr) == 32);

struct MachineBlock {
  Range instrs;
  Range params;
  Range arguments;  // of the jump that ends it
  Range successors;
  u8 loop_depth = 0;
  bool cold = false;
};

struct VRegInfo {
  static constexpr u32 kNotConstant = ~u32{0};

  RegKind kind;
  bool addressable = false;
  u32 constant = kNotConstant;  // its place in `MachineFunction::constants`

  bool is_constant() const { return constant != kNotConstant; }
};

// Reuse one for function after function: `clear` keeps the memory.
struct MachineFunction {
  Pool<VReg, VRegInfo> vregs;
  Pool<MachineBlockId, MachineBlock> blocks;
  // The order of the code: the entry first, each loop in one piece, cold blocks last. `begin_block` appends to it; a
  // selector that fills blocks in another order rearranges it afterwards. Blocks that are not in it do not exist.
  std::vector<MachineBlockId> layout;
  std::vector<MachineInstr> instrs;
  std::vector<MachineOperand> operands;
  std::vector<VReg> params;  // and arguments
  std::vector<MachineBlockId> successors;
  std::vector<ValueLoc> constants;
  std::vector<RegSet> clobber_sets{RegSet{}};
  u32 origin = 0;  // given to each instruction that is added

  void clear();

  VReg new_vreg(RegKind kind) { return vregs.add(VRegInfo{kind}); }
  // A constant has no definition and may be used anywhere. It takes no register as a jump's argument, a fixed or tied
  // use or the source of a copy. For other uses it is made just before, or ahead of the loop if a register is to spare.
  // If it is `addressable` (it lies in a constant pool, or is an argument on the stack), `use_any` may get it as it is.
  VReg new_constant(const ValueLoc& recipe, bool addressable = false);
  u8 clobber_set(const RegSet& set);

  MachineBlockId new_block(u8 loop_depth = 0, bool cold = false) {
    return blocks.add(MachineBlock{.loop_depth = loop_depth, .cold = cold});
  }
  void set_params(MachineBlockId block, std::span<const VReg> list) {
    blocks[block].params = append_range(params, list);
  }
  void set_successors(MachineBlockId block, std::span<const MachineBlockId> list) {
    blocks[block].successors = append_range(successors, list);
  }

  // One block is filled at a time.
  void begin_block(MachineBlockId block);
  MachineBlockId current_block() const { return layout.back(); }
  void end_block();

  // The reference is good until the next instruction is added.
  MachineInstr& add(u16 opcode, std::initializer_list<MachineOperand> list = {}) {
    MachineInstr& instr = instrs.emplace_back();
    instr.opcode = opcode;
    instr.operand_count = static_cast<u16>(list.size());
    instr.first_operand = static_cast<u32>(operands.size());
    instr.origin = origin;
    for (const MachineOperand& operand : list) operands.push_back(operand);
    return instr;
  }
  // One more operand for the instruction that was added last.
  void add_operand(MachineOperand operand) {
    operands.push_back(operand);
    ++instrs.back().operand_count;
  }
  // Within one class. Of two sizes the smaller is copied.
  void add_copy(VReg to, VReg from) { add(kCopyOpcode, {operands::def_any(to), operands::use_any(from)}); }
  // Also sets the current block's successor.
  void add_jump(MachineBlockId target, std::span<const VReg> arguments = {});

  // To select a block from its end to its start: add each IR instruction's expansion in its natural order and reverse
  // it, and before `end_block` reverse the whole block.
  u32 mark() const { return static_cast<u32>(instrs.size()); }
  void reverse_since(u32 mark) { std::reverse(instrs.begin() + mark, instrs.end()); }

  std::span<const MachineInstr> instrs_of(MachineBlockId block) const { return items_in(instrs, blocks[block].instrs); }
  std::span<const VReg> params_of(MachineBlockId block) const { return items_in(params, blocks[block].params); }
  std::span<const VReg> arguments_of(MachineBlockId block) const { return items_in(params, blocks[block].arguments); }
  std::span<const MachineBlockId> successors_of(MachineBlockId block) const {
    return items_in(successors, blocks[block].successors);
  }
  std::span<const MachineOperand> operands_of(const MachineInstr& instr) const {
    return {operands.data() + instr.first_operand, instr.operand_count};
  }
};

}  // namespace nx
