// backends/wasm/selector.cpp: values on their way to and from the operand stack, addresses, and the stack frame.
#include "backends/wasm/selector.h"

#include <bit>

#include "backends/wasm/conventions.h"
#include "ir/op_info.h"
#include "support/check.h"

namespace nx::wasm {

using enum Opcode;

void no_arm(Op op) { internal_error("`{}` has no WebAssembly arm for these types", op_info(op).mnemonic); }

Selector::Selector(const Module& module, const Body& body, Code& code, Arena& arena)
    : module(module),
      body(body),
      code(code),
      arena(arena),
      structure(structurize(body, arena)),
      roots_(form_trees(body, structure, arena)),
      locals_(assign_locals(body, structure, roots_, code, arena)),
      temporaries_(arena) {}

void Selector::select(const Instr& instr) {
  if (instr.op == Op::Gep) {
    const std::span<const ValueId> operands = body.operands(instr);
    push_sum(operands[0], instr.imm);
    if (operands.size() > 1) push_scaled_index(operands[1], instr.aux);
    return;
  }
  switch (op_info(instr.op).family) {
    case Family::Integer: select_integer(*this, instr); break;
    case Family::Compare: select_compare(*this, instr); break;
    case Family::Float: select_float(*this, instr); break;
    case Family::Convert: select_convert(*this, instr); break;
    case Family::Memory:
    case Family::Atomic: select_memory(*this, instr); break;
    case Family::Control: select_control(*this, instr); break;
    case Family::Vector: select_vector(*this, instr); break;
    case Family::MemorySimd: select_memory_simd(*this, instr); break;
    case Family::Dot: select_dot(*this, instr); break;
    case Family::Wide:
    case Family::Crypto:
    case Family::Gpu:
    case Family::System: no_arm(instr.op);
  }
}

void Selector::push(ValueId value) {
  const Instr* instr = body.definition(value);
  if (locals_[value]) {
    code.get(locals_[value]);
  } else if (instr == nullptr) {
    push_constant(value);
  } else if (instr->op == Op::Alloca) {
    push_sum(value, 0);
  } else {
    select(*instr);
  }
}

void Selector::push_constant(ValueId value) {
  const Value& constant = body[value];
  const auto number = static_cast<u32>(constant.bits);
  switch (constant.kind) {
    case ValueKind::ConstInt:
      if (constant.type == kI64) return code.add_i64(static_cast<i64>(constant.bits));
      return code.add_i32(static_cast<i64>(zero_extend(constant.bits, bit_width(constant.type))));
    case ValueKind::ConstFloat: return code.add(constant.type == kF32 ? F32Const : F64Const, constant.bits);
    case ValueKind::ConstVector: {
      VectorBytes bytes;
      std::copy_n(body.vector_bytes(value).begin(), bytes.size(), bytes.begin());
      return code.add_with_bytes(V128Const, bytes);
    }
    case ValueKind::Global: return code.add_address({SymbolRef::Kind::Global, number});
    case ValueKind::FuncAddr: return code.add_address({SymbolRef::Kind::Function, number});
    case ValueKind::Param:
    case ValueKind::Instr: internal_error("a used value has no local");
  }
}

void Selector::push_operands(const Instr& instr) {
  for (const ValueId operand : body.operands(instr)) push(operand);
}

void Selector::push_signed(ValueId value) {
  const TypeId type = body.type_of(value);
  const bool is_narrow = type == kI8 || type == kI16;
  if (is_narrow && body.is_constant(value)) return code.add_i32(*body.integer_constant(value));
  push(value);
  if (is_narrow) code.add(type == kI8 ? I32Extend8S : I32Extend16S);
}

void Selector::push_i32(ValueId value) {
  push(value);
  if (body.type_of(value) == kI64) code.add(I32WrapI64);
}

const Instr* Selector::nested(ValueId value, Op op) const {
  const Instr* instr = body.definition(value);
  return instr != nullptr && instr->op == op && !locals_[value] ? instr : nullptr;
}

void Selector::hold(ValueId value) {
  if (locals_[value] || body.is_constant(value) || nested(value, Op::Alloca) != nullptr) return;
  push(value);
  locals_[value] = keep(value_type(body.type_of(value)));
}

LocalId Selector::temporary(ValueType type) {
  u32 at = taken_temporaries_;
  while (at < temporaries_.size() && code.type_of(temporaries_[at]) != type) ++at;
  if (at == temporaries_.size()) temporaries_.push_back(code.add_local(type));
  std::swap(temporaries_[at], temporaries_[taken_temporaries_]);
  return temporaries_[taken_temporaries_++];
}

LocalId Selector::keep(ValueType type) {
  const LocalId local = temporary(type);
  code.set(local);
  return local;
}

void Selector::push_sum(ValueId pointer, i64 offset) {
  if (body[pointer].kind == ValueKind::Global) {
    return code.add_address({SymbolRef::Kind::Global, static_cast<u32>(body[pointer].bits)}, offset);
  }
  if (nested(pointer, Op::Alloca) != nullptr) {
    code.get(frame_pointer_);
    offset = sign_extend(static_cast<u64>(offset) + slot_offsets_[body[pointer].instr], 32);
  } else {
    push(pointer);
  }
  if (offset == 0) return;
  code.add_i32(offset);
  code.add(I32Add);
}

// Adds it to the address on the stack.
void Selector::push_scaled_index(ValueId index, u32 scale) {
  push_i32(index);
  if (scale != 1) {
    const bool is_shift = std::has_single_bit(scale);
    code.add_i32(is_shift ? std::countr_zero(scale) : i64{scale});
    code.add(is_shift ? I32Shl : I32Mul);
  }
  code.add(I32Add);
}

u32 Selector::push_address(ValueId pointer, i64 offset) {
  if (const Instr* step = nested(pointer, Op::Gep)) {
    const std::span<const ValueId> operands = body.operands(*step);
    const u32 rest = push_address(operands[0], sign_extend(static_cast<u64>(offset) + static_cast<u64>(step->imm), 32));
    if (operands.size() > 1) push_scaled_index(operands[1], step->aux);
    return rest;
  }
  const i64 slot = nested(pointer, Op::Alloca) != nullptr ? slot_offsets_[body[pointer].instr] : 0;
  const u64 total = static_cast<u64>(offset) + static_cast<u64>(slot);
  const bool is_immediate = total < kStackLimit;
  push_sum(pointer, is_immediate ? -slot : offset);
  return is_immediate ? static_cast<u32>(total) : 0;
}

void Selector::store_result(ValueId result) {
  if (locals_[result]) return code.set(locals_[result]);
  code.add(Drop);
}

void Selector::write_trees(BlockId block) {
  for (const InstrId id : body.instrs_in(block)) {
    const Instr& instr = body[id];
    taken_temporaries_ = 0;
    if (roots_[id] != id || instr.op == Op::Alloca || !instr.next) continue;
    select(instr);
    for (u32 position = instr.result_count; position-- > 0;) store_result(body.results(id)[position]);
  }
}

// The operand stack holds all the arguments at once, so no order of copies has to be found.
void Selector::pass_arguments(BlockId block) {
  const std::span<const ValueId> arguments = body.operands(body.terminator(block));
  const std::span<const ValueId> params = body.params(body.successors(block)[0]);
  ArenaVector<ValueId> pending(arena, static_cast<u32>(params.size()));
  for (size_t i = 0; i < params.size(); ++i) {
    if (locals_[params[i]] && locals_[params[i]] == locals_[arguments[i]]) continue;
    push(arguments[i]);
    pending.push_back(params[i]);
  }
  while (!pending.empty()) store_result(pending.pop_back());
}

void Selector::lay_out_frame() {
  u64 size = 0;
  for (const InstrId id : body.instrs_in(kEntryBlock)) {
    const Instr& instr = body[id];
    if (instr.op != Op::Alloca || body[instr.result].use_count == 0) continue;
    if (frame_alignment_ == 0) slot_offsets_ = {arena, body.instr_ids().size()};
    frame_alignment_ = std::max({frame_alignment_, instr.aux, kStackAlignment});
    size = align_up(size, std::max(instr.aux, 1U));
    slot_offsets_[id] = static_cast<u32>(size);
    size += static_cast<u64>(instr.imm);
  }
  // Any frame that is larger than the stack overflows it alike.
  frame_size_ = static_cast<u32>(std::min<u64>(align_up(size, kStackAlignment), kStackTop));
}

void Selector::enter_frame() {
  lay_out_frame();
  if (frame_alignment_ == 0) return;
  frame_pointer_ = code.add_local(ValueType::I32);
  if (frame_alignment_ > kStackAlignment) caller_stack_ = code.add_local(ValueType::I32);
  code.add(GlobalGet);
  if (caller_stack_) code.tee(caller_stack_);
  code.add_i32(frame_size_);
  code.add(I32Sub);
  if (caller_stack_) {
    code.add_i32(-i64{frame_alignment_});
    code.add(I32And);
  }
  code.tee(frame_pointer_);
  code.add(GlobalSet);

  code.get(frame_pointer_);
  code.add_i32(kStackLimit);
  code.add(I32LtS);
  code.open(If);
  code.add(Unreachable);
  code.close();
}

void Selector::leave_frame() {
  if (!frame_pointer_) return;
  if (caller_stack_) {
    code.get(caller_stack_);
  } else {
    code.get(frame_pointer_);
    code.add_i32(frame_size_);
    code.add(I32Add);
  }
  code.add(GlobalSet);
}

}  // namespace nx::wasm
