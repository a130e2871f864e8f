// backends/x86/selector.h: instruction selection, and what its arms have to work with.
//
// The flags may pass between the instructions of one arm, and never from one arm to another.
// The bits of a general register above its value's width are unspecified; a bool is 0 or 1 in the low byte.
#pragma once

#include <optional>

#include "backends/common/selector_core.h"
#include "backends/x86/machine_code.h"
#include "backends/x86/operand.h"
#include "ir/body.h"
#include "ir/module.h"

namespace nx::x86 {

RegKind register_kind(TypeId type);

constexpr bool is_scale(u64 factor) { return factor == 1 || factor == 2 || factor == 4 || factor == 8; }
// It leaves room in a displacement for the place of a frame object, and for `Operand::plus`.
constexpr bool is_foldable_offset(i64 offset) { return fits_signed(offset, 29); }

class Selector final : public SelectorCore {
 public:
  Selector(const Module& module, MachineCode& machine) : SelectorCore(module, machine.function), machine_(machine) {}

  // Replaces what the machine code held.
  void run(Body& body, const BlockLayout& layout);
  MachineCode& machine() const { return machine_; }

  // Values.

  VReg new_gpr() { return code().new_vreg(kGprKind); }
  VReg new_vector(u32 size) { return code().new_vreg(vector_kind(size)); }
  VReg recipe(Recipe recipe, i64 payload, RegKind kind = kGprKind);
  // The address of a new table among the function's constants.
  Operand table(std::span<const u8> bytes, u32 alignment);

  // Folding.

  // A value as an r/m operand of its own size: the memory of a fusable load, or else its register or spill slot.
  Operand source(ValueId value);
  // A constant of at most 32 bits.
  std::optional<i64> immediate(ValueId value) const {
    const Value& facts = body()[value];
    if (facts.kind != ValueKind::ConstInt || !fits_signed(static_cast<i64>(facts.bits), 32)) return std::nullopt;
    return static_cast<i64>(facts.bits);
  }
  // The memory at a pointer, with its arithmetic folded in.
  Operand address(ValueId pointer, i64 offset = 0, u32 size = 8);
  // The memory at `pointer + index * scale + offset`.
  Operand element_address(ValueId pointer, ValueId index, u32 scale, i64 offset);

  // An integer or bool widened to `size` bytes, 4 or 8. Each costs nothing where the bits are known to be right.
  VReg zero_extended(ValueId value, u32 size);
  VReg sign_extended(ValueId value, u32 size);
  // Whether all bits of the value's register above its width are zero.
  bool has_clean_top(ValueId value) const;

  // Instructions.

  // The operands stand in Intel's order. The result is good until the next instruction is added.
  MachineInstr& emit(Opcode opcode, std::span<const Operand> operands, Condition condition = Condition::Always);
  MachineInstr& emit(Opcode opcode, std::initializer_list<Operand> operands = {},
                     Condition condition = Condition::Always) {
    return emit(opcode, std::span(operands.begin(), operands.size()), condition);
  }
  // `a op b` for an instruction on general registers that overwrites its first operand.
  VReg binary(Opcode opcode, u32 size, VReg a, const Operand& b);
  // Defines `result` as the product, and returns it.
  VReg multiply(VReg result, VReg value, i64 factor, u32 size);

  // An SSE or AVX instruction of `width` bytes: 16 or 32, or for a scalar one the size of its general register or else
  // of its float. `inputs` are the operands of its form without the result; a `Fused` one starts with the addend, and
  // `Store` and `Extract` start with the memory if that is where they write. Any input may be a register or memory:
  // it is loaded where the instruction, or SSE's need for alignment, asks for that. A register that is wider than
  // the operand gives its low part. Returns the result, if that is in a register.
  VReg vector(Opcode opcode, u32 width, std::initializer_list<Operand> inputs) {
    return vector_into({}, opcode, width, inputs);
  }
  VReg vector_into(VReg result, Opcode opcode, u32 width, std::initializer_list<Operand> inputs);
  // Memory of 4 to 32 bytes, by the operand's size, in a vector register; a register stays as it is.
  VReg load_vector(const Operand& from);
  void store_vector(const Operand& to, VReg value) { vector(vector_store(to.arg.size), to.arg.size, {to, value}); }

  // One instruction that `expand` writes out once the registers are known, for code with a loop or a jump inside.
  // It gets an Arg for each operand, as large as its register. It may change the flags, its definitions and its
  // temporaries, and nothing else; use `early_def` for a result that is written before the last input is read.
  MachineInstr& sequence(Expansion expand, std::initializer_list<MachineOperand> operands, i64 immediate = 0);
  // The same, out of line, and run only if the condition holds. Its definitions are tied.
  void fixup(Condition condition, Expansion expand, std::initializer_list<MachineOperand> operands, i64 immediate);

 private:
  struct AddressParts {
    ValueId base;
    ValueId index;
    u32 scale = 1;
    i64 offset = 0;
  };

  void select_instr(const Instr& instr) override;
  void receive_parameters() override;
  VReg make_reg(ValueId value) override;

  u32 frame_object(const Instr& alloca);
  bool is_constant(const Operand& operand) const { return code().vregs[operand.first.vreg].is_constant(); }
  std::optional<ValueLoc> frame_address(ValueId value);
  VReg make_constant(ValueId id);
  VReg pooled_constant(std::span<const u8> bytes);
  bool has_clean_top(ValueId value, u32 depth) const;
  Operand fit_vector_input(const Operand& input, const OpcodeInfo& info, u32 width, bool is_rm);
  Operand vector_result(VReg result, const OpcodeInfo& info, u32 width);
  void emit_with_vector_result(Opcode opcode, std::span<Operand> list);
  bool fold_step(AddressParts& parts) const;
  void fold_index(AddressParts& parts) const;
  Operand address_from(AddressParts parts);
  Operand base_address(ValueId pointer, bool has_index);
  Operand with_index(Operand start, const AddressParts& parts);

  MachineCode& machine_;
};

// The arms, by family. Each selects one instruction.
void select_integer(Selector& s, const Instr& instr);
void select_compare(Selector& s, const Instr& instr);
void select_float(Selector& s, const Instr& instr);
void select_convert(Selector& s, const Instr& instr);
void select_memory(Selector& s, const Instr& instr);
void select_control(Selector& s, const Instr& instr);
void select_atomic(Selector& s, const Instr& instr);
void select_wide(Selector& s, const Instr& instr);
void select_system(Selector& s, const Instr& instr);
void select_crypto(Selector& s, const Instr& instr);
void select_vector(Selector& s, const Instr& instr);
void select_memory_simd(Selector& s, const Instr& instr);
void select_dot(Selector& s, const Instr& instr);

// For an opcode that legalisation, or the check of the target's features, should have kept away.
[[noreturn]] void no_arm(const Instr& instr);

}  // namespace nx::x86
