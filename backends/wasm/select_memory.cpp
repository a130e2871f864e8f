// backends/wasm/select_memory.cpp: loads, stores and bulk memory. There is one thread, so atomics are plain accesses.
#include "backends/wasm/selector.h"

namespace nx::wasm {
namespace {

using enum Opcode;

struct Accesses {
  Opcode load;
  Opcode store;
};

Accesses accesses_of(TypeId type) {
  if (is_vector(type)) return {V128Load, V128Store};
  switch (TypeKind(type.index)) {
    case TypeKind::Bool:
    case TypeKind::I8: return {I32Load8U, I32Store8};
    case TypeKind::I16: return {I32Load16U, I32Store16};
    case TypeKind::I32: return {I32Load, I32Store};
    case TypeKind::Ptr: return {I32Load, I64Store};  // the upper half is written, as zeros, and never read
    case TypeKind::F32: return {F32Load, F32Store};
    case TypeKind::F64: return {F64Load, F64Store};
    default: return {I64Load, I64Store};
  }
}

void write_store(Selector& selector, ValueId pointer, ValueId value, i64 bytes) {
  const TypeId type = selector.body.type_of(value);
  const u32 offset = selector.push_address(pointer, bytes);
  selector.push(value);
  if (type == kPtr) selector.code.add(I64ExtendI32U);
  selector.code.add(accesses_of(type).store, offset);
}

void write_update(Selector& selector, const Instr& instr) {
  Code& code = selector.code;
  const std::span<const ValueId> operands = selector.body.operands(instr);
  for (const ValueId operand : operands) selector.hold(operand);
  selector.load(I64Load, operands[0]);
  const LocalId old = selector.keep(ValueType::I64);
  code.get(old);

  selector.push(operands[0]);
  selector.push(operands.back());
  code.get(old);
  if (instr.op == Op::AtomicFaa) {
    code.add(I64Add);
  } else {
    code.get(old);
    selector.push(operands[1]);
    code.add({I64Eq, Select});
  }
  code.add(I64Store);
}

}  // namespace

void select_memory(Selector& selector, const Instr& instr) {
  const ValueId pointer = instr.inline_operands[0];
  switch (instr.op) {
    case Op::AddrOf: return selector.push(pointer);
    case Op::Load:
    case Op::VolatileLoad:
    case Op::AtomicLoad: return selector.load(accesses_of(instr.type).load, pointer, instr.imm);
    case Op::Store:
    case Op::VolatileStore:
    case Op::AtomicStore: return write_store(selector, pointer, instr.inline_operands[1], instr.imm);
    case Op::MemoryCopy:
    case Op::MemoryFill:
      for (const ValueId operand : selector.body.operands(instr)) selector.push_i32(operand);
      return selector.code.add(instr.op == Op::MemoryCopy ? MemoryCopy : MemoryFill);
    case Op::AtomicCas:
    case Op::AtomicFaa: return write_update(selector, instr);
    case Op::Prefetch: return selector.hold(pointer);
    case Op::AtomicFence: return;
    default: no_arm(instr.op);
  }
}

}  // namespace nx::wasm
