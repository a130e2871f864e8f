// backends/x86/select_memory.cpp: addresses, loads, stores and atomics.
#include "backends/x86/scalar_arms.h"

namespace nx::x86 {
namespace {

bool is_general(TypeId type) { return register_kind(type).reg_class == RegClass::Int; }

Operand accessed_memory(Selector& s, const Instr& instr, TypeId type) {
  return s.address(instr.inline_operands[0], instr.imm, size_of(type));
}

void select_load(Selector& s, const Instr& instr) {
  const u32 size = size_of(instr.type);
  const Opcode opcode = !is_general(instr.type) ? vector_load(size) : size < 4 ? Opcode::Movzx : Opcode::Mov;
  s.emit(opcode, {out(s.reg(instr.result), work_size(instr.type)), accessed_memory(s, instr, instr.type)});
}

std::optional<i64> stored_immediate(const Selector& s, ValueId value) {
  const Value& facts = s.body()[value];
  if (facts.kind != ValueKind::ConstFloat) return s.immediate(value);
  const i64 bits = sign_extend(facts.bits, bit_width(facts.type));
  return fits_signed(bits, 32) ? std::optional(bits) : std::nullopt;
}

void select_store(Selector& s, const Instr& instr) {
  const ValueId value = instr.inline_operands[1];
  const TypeId type = s.type_of(value);
  const Operand to = accessed_memory(s, instr, type);
  if (const std::optional<i64> number = stored_immediate(s, value)) {
    s.emit(Opcode::Mov, {to, imm(*number)});
  } else {
    s.emit(is_general(type) ? Opcode::Mov : vector_store(size_of(type)), {to, in(s.reg(value), size_of(type))});
  }
}

std::optional<Opcode> update_opcode(Op op) {
  switch (op) {
    case Op::Add: return Opcode::Add;
    case Op::Sub: return Opcode::Sub;
    case Op::And: return Opcode::And;
    case Op::Or: return Opcode::Or;
    case Op::Xor: return Opcode::Xor;
    default: return std::nullopt;
  }
}

// `*p = *p op x` as one instruction.
bool select_update(Selector& s, const Instr& store) {
  const Instr* change = s.body().definition(store.inline_operands[1]);
  const std::optional<Opcode> opcode = change == nullptr ? std::nullopt : update_opcode(change->op);
  if (!opcode || s.match(change->result, change->op) == nullptr) return false;
  for (u32 side = 0; side < (change->op == Op::Sub ? 1U : 2U); ++side) {
    const Instr* load = s.fusable_load(change->inline_operands[side]);
    if (load == nullptr || load->inline_operands[0] != store.inline_operands[0] || load->imm != store.imm) continue;
    const ValueId other = change->inline_operands[1 - side];
    const std::optional<i64> number = s.immediate(other);
    s.emit(*opcode,
           {accessed_memory(s, store, change->type), number ? imm(*number) : in(s.reg(other), size_of(change->type))});
    return true;
  }
  return false;
}

void select_element(Selector& s, const Instr& instr) {
  const ValueId base = instr.inline_operands[0];
  const VReg result = s.reg(instr.result);
  const Operand address = instr.operand_count == 2
                              ? s.element_address(base, instr.inline_operands[1], instr.aux, instr.imm)
                              : s.address(base, instr.imm);
  const Arg& parts = address.arg;
  if (parts.anchor != Anchor::None || (address.second && (parts.scale != 1 || parts.value != 0))) {
    s.emit(Opcode::Lea, {out(result), address});
    return;
  }
  const Operand sum = sized_operand(operands::hinted(result, 1), 8);
  s.emit(Opcode::Sum, {sum, in(address.first.vreg), address.second ? in_any(address.second) : imm(parts.value)})
      .commutative = static_cast<bool>(address.second);
}

}  // namespace

void select_memory(Selector& s, const Instr& instr) {
  switch (instr.op) {
    case Op::AddrOf: return s.bind(instr.result, s.reg(instr.inline_operands[0]));
    case Op::Gep: return select_element(s, instr);
    case Op::Load:
    case Op::VolatileLoad: return select_load(s, instr);
    case Op::Store:
      if (select_update(s, instr)) return;
      return select_store(s, instr);
    case Op::VolatileStore: return select_store(s, instr);
    case Op::Prefetch: s.emit(Opcode::Prefetch, {s.address(instr.inline_operands[0])}); return;
    default: no_arm(instr);
  }
}

// Loads are ordered as they are, because every store is locked.
void select_atomic(Selector& s, const Instr& instr) {
  if (instr.op == Op::AtomicFence) {
    s.emit(Opcode::Mfence);
    return;
  }
  if (instr.op == Op::AtomicLoad) return select_load(s, instr);
  const Operand word = s.address(instr.inline_operands[0]);
  const VReg operand = s.reg(instr.inline_operands[1]);
  switch (instr.op) {
    case Op::AtomicStore: s.emit(Opcode::Xchg, {word, inout(s.new_gpr(), operand)}); return;
    case Op::AtomicFaa: s.emit(Opcode::Xadd, {word, inout(s.reg(instr.result), operand)}); return;
    case Op::AtomicCas:
      s.emit(Opcode::Cmpxchg, {word, in(s.reg(instr.inline_operands[2]))});
      return add_implicit(
          s, {operands::use_fixed(operand, physical(Rax)), operands::def_fixed(s.reg(instr.result), physical(Rax))});
    default: no_arm(instr);
  }
}

}  // namespace nx::x86
