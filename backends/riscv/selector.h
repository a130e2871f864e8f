// backends/riscv/selector.h: what the arms of instruction selection have to work with.
//
// An i32 is always sign-extended in its register, whatever its sign in the source, and a bool is 0 or 1. The bits above
// an i8 or i16 are unspecified. A vector lies at the start of its group, so its bytes are the same at every lane size.
#pragma once

#include "backends/common/selector_core.h"
#include "backends/riscv/machine_code.h"

namespace nx::riscv {

// A source register.
struct Arg {
  VReg vreg;
  Source source = kFromZero;  // without a `vreg`
  u32 which = 0;              // frame object or global

  Arg() = default;                // x0, or v0
  Arg(VReg vreg) : vreg(vreg) {}  // NOLINT(google-explicit-constructor)
  Arg(Source source, u32 which) : source(source), which(which) {}
};

struct Address {
  Arg base;
  i64 offset = 0;

  Address operator+(i64 bytes) const { return {base, offset + bytes}; }
};

struct Condition {
  Opcode branch = Opcode::Bne;
  Arg a;
  Arg b;

  Condition operator!() const { return {opposite_branch(branch), a, b}; }
};

using Args = std::initializer_list<Arg>;

RegKind register_kind(TypeId type);

class Selector : public SelectorCore {
 public:
  Selector(const Module& module, MachineCode& machine) : SelectorCore(module, machine.function), machine_(machine) {}

  // Replaces what the machine code held.
  void run(Body& body, const BlockLayout& layout);

  MachineCode& machine() const { return machine_; }
  bool offers(Opcode opcode) const { return is_offered(opcode, features()); }
  VReg new_gpr() { return code().new_vreg(kGprKind); }

  // Values.

  // The value's register, or x0.
  Arg arg(ValueId value) { return body().integer_constant(value) == 0 ? Arg() : Arg(reg(value)); }
  // The same, for an instruction that reads no bit above the value's width.
  Arg low_bits(ValueId value) { return arg(without_truncation(value)); }
  ValueId without_truncation(ValueId value) const;
  // A constant that an I-format instruction can hold.
  std::optional<i64> immediate(ValueId value) const;
  // The scalar that is in every lane of a vector, if that is plain to see. A scalar is its own.
  ValueId repeated_scalar(ValueId value);
  // Widened to 64 bits. Each costs nothing where the bits are known to be right.
  VReg zero_extended(ValueId value);
  VReg sign_extended(ValueId value);
  bool is_zero_extended(ValueId value, u32 depth = 0) const;
  // The address of a new table among the function's constants.
  VReg table(std::span<const u8> bytes, u32 alignment);
  VReg pool_address(u32 offset) { return recipe(Recipe::PoolAddress, offset); }

  // The memory at a pointer, with its arithmetic folded in. The offset is any number.
  Address address(ValueId pointer, i64 offset = 0);
  // The same as one register.
  VReg materialize(const Address& address);
  // `base + index * scale`
  VReg indexed(Arg base, ValueId index, u32 scale);
  Condition condition(ValueId value);

  // Notes that one user of a vector looks only at its first `count` lanes.
  void want_lanes(ValueId vector, ValueId count);
  // The count, if all its users have said so of the same one.
  ValueId wanted_lanes(ValueId vector) const;

  // Instructions.

  // `result` is the first register of the syntax, unless it has no `vreg`: then the sources start there. A tied result
  // starts as `old`. The reference is good until the next instruction is added.
  MachineInstr& add(u16 opcode, MachineOperand result, Args sources, i64 immediate = 0, VReg old = {});
  // A scalar instruction with a result.
  VReg op(Opcode opcode, Args sources, i64 immediate = 0);
  void effect(Opcode opcode, Args sources = {}, i64 immediate = 0) {
    add(machine_opcode(opcode), {}, sources, immediate);
  }
  VReg load(Opcode opcode, const Address& from);
  void store(Opcode opcode, Arg value, const Address& to);
  VReg add_integer(VReg a, i64 value);
  MachineInstr& conditional(Pseudo pseudo, const Condition& condition);
  VReg choose(const Condition& condition, VReg if_true, VReg if_false);

  // One instruction that `expand` writes out once the registers are known, for code with a loop or a jump inside. It
  // may change its definitions and temporaries; use `early_def` for one that is written before the last input is read.
  MachineInstr& sequence(Expander expand, std::initializer_list<MachineOperand> operands, i64 immediate = 0);

 private:
  void select_instr(const Instr& instr) override;
  void receive_parameters() override;
  VReg make_reg(ValueId value) override;

  VReg recipe(Recipe recipe, i64 payload, RegKind kind = kGprKind);
  VReg make_scalar_constant(TypeId type, u64 bits);
  VReg make_vector_constant(ValueId value);
  std::optional<ValueLoc> frame_address(ValueId value);
  VReg extend(Arg source, u32 bytes, bool is_signed);
  Address near_address(const Address& address);
  Condition integer_condition(const Instr& compare);

  struct WantedLanes {
    ValueId count;
    u32 users = 0;
  };

  MachineCode& machine_;
  std::vector<WantedLanes> wanted_lanes_;  // by value
};

// The arms, by family. Each selects one instruction, and gives the register of its result if that is yet to be bound.
VReg select_integer(Selector& s, const Instr& instr);
VReg select_compare(Selector& s, const Instr& instr);
VReg select_float(Selector& s, const Instr& instr);
VReg select_convert(Selector& s, const Instr& instr);
VReg select_memory(Selector& s, const Instr& instr);
VReg select_atomic(Selector& s, const Instr& instr);
VReg select_system(Selector& s, const Instr& instr);
VReg select_crypto(Selector& s, const Instr& instr);
VReg select_vector(Selector& s, const Instr& instr);
VReg select_memory_simd(Selector& s, const Instr& instr);
VReg select_dot(Selector& s, const Instr& instr);
void select_control(Selector& s, const Instr& instr);
void select_call(Selector& s, const Instr& instr);
void select_return(Selector& s, const Instr& instr);

// Of a value of any type.
VReg load_value(Selector& s, TypeId type, const Address& from);
void store_value(Selector& s, ValueId value, const Address& to);
// The frame object of an `alloca`, with room to align it if the stack's own alignment does not.
u32 add_frame_object(Selector& s, const Instr& alloca);

// For an opcode that legalisation, or the check of the target's features, should have kept away.
[[noreturn]] void no_arm(const Instr& instr);

}  // namespace nx::riscv
