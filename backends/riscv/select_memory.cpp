// backends/riscv/select_memory.cpp: addresses, loads, stores and atomics.
#include <bit>

#include "backends/riscv/assembler.h"
#include "backends/riscv/vector_code.h"

namespace nx::riscv {
namespace {

using enum Opcode;

// The sets of a fence.
constexpr i64 kMemoryBeforeMemory = 0x33;
constexpr i64 kReadsBeforeMemory = 0x23;

Opcode load_opcode(TypeId type) {
  if (is_float(type)) return type == kF32 ? Flw : Fld;
  return size_of(type) == 1 ? Lbu : size_of(type) == 2 ? Lhu : size_of(type) == 4 ? Lw : Ld;
}

VReg select_gep(Selector& s, const Instr& instr) {
  const ValueId base = instr.inline_operands[0];
  if (instr.operand_count == 1) return s.materialize(s.address(base, instr.imm));
  return s.add_integer(s.indexed(s.arg(base), instr.inline_operands[1], instr.aux), instr.imm);
}

// Only for a slot that is aligned more strictly than the stack. The address of any other is a constant.
VReg select_alloca(Selector& s, const Instr& instr) {
  const i64 alignment = instr.aux;
  const VReg last = s.materialize({{kFromFrameObject, add_frame_object(s, instr)}, alignment - kStackAlignment});
  return s.op(And, {last, s.integer(-alignment)});
}

void expand_compare_and_swap(Assembler& as, std::span<const u8> regs, i64 /*immediate*/) {
  const auto [old, pointer, expected, replacement] = Registers{regs[0], regs[1], regs[2], regs[3]};
  const Label again = as.new_label();
  const Label done = as.new_label();
  as.bind(again);
  as.emit(LrD, {old, pointer});
  as.branch(Bne, old, expected, done);
  as.emit(ScD, {kScratch, replacement, pointer});
  as.branch(Bne, kScratch, kZero, again);
  as.bind(done);
}

}  // namespace

u32 add_frame_object(Selector& s, const Instr& alloca) {
  const u32 alignment = std::min(alloca.aux, kStackAlignment);
  s.machine().frame_objects.push_back({static_cast<u32>(alloca.imm) + (alloca.aux - alignment), alignment});
  return static_cast<u32>(s.machine().frame_objects.size() - 1);
}

VReg load_value(Selector& s, TypeId type, const Address& from) {
  return is_vector(type) ? VectorCode(s).load(shape_of(type), from) : s.load(load_opcode(type), from);
}

void store_value(Selector& s, ValueId value, const Address& to) {
  const TypeId type = s.type_of(value);
  if (is_vector(type)) return VectorCode(s).store(shape_of(type), s.reg(value), to);
  const Opcode of_bits = variant(Sb, static_cast<u32>(std::countr_zero(size_of(type))));
  if (!is_float(type)) return s.store(of_bits, s.low_bits(value), to);
  if (s.body().is_constant(value) && s.body()[value].bits == 0) return s.store(of_bits, {}, to);
  s.store(type == kF32 ? Fsw : Fsd, s.reg(value), to);
}

VReg select_memory(Selector& s, const Instr& instr) {
  const ValueId pointer = instr.inline_operands[0];
  switch (instr.op) {
    case Op::Alloca: return select_alloca(s, instr);
    case Op::AddrOf: return s.reg(pointer);
    case Op::Gep: return select_gep(s, instr);
    case Op::Load:
    case Op::VolatileLoad: return load_value(s, instr.type, s.address(pointer, instr.imm));
    case Op::Store:
    case Op::VolatileStore: store_value(s, instr.inline_operands[1], s.address(pointer, instr.imm)); return {};
    // Zicbop's `prefetch.r`, which is a hint without effect on a processor that lacks it.
    case Op::Prefetch: s.effect(Ori, {{}, s.arg(pointer)}, 1); return {};
    default: no_arm(instr);
  }
}

VReg select_atomic(Selector& s, const Instr& instr) {
  using namespace operands;
  const auto operand = [&](u32 position) { return s.reg(instr.inline_operands[position]); };
  switch (instr.op) {
    case Op::AtomicLoad: {
      s.effect(Fence, {}, kMemoryBeforeMemory);
      const VReg value = s.load(Ld, s.address(instr.inline_operands[0]));
      s.effect(Fence, {}, kReadsBeforeMemory);
      return value;
    }
    case Op::AtomicStore: s.effect(AmoswapD, {{}, s.arg(instr.inline_operands[1]), operand(0)}); return {};
    case Op::AtomicFaa: return s.op(AmoaddD, {operand(1), operand(0)});
    case Op::AtomicCas: {
      const VReg old = s.new_gpr();
      s.sequence(expand_compare_and_swap, {early_def(old), use(operand(0)), use(operand(1)), use(operand(2))});
      return old;
    }
    case Op::AtomicFence: s.effect(Fence, {}, kMemoryBeforeMemory); return {};
    default: no_arm(instr);
  }
}

}  // namespace nx::riscv
