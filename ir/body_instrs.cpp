// ir/body_instrs.cpp: adding, moving and erasing instructions, and changing their operands.
#include "ir/body.h"

namespace nx {

[[gnu::flatten]] InstrId Body::insert(const InstrSpec& spec, BlockId block, InstrId before) {
  static constexpr Instr kBlank{};  // copying it is several times as fast as constructing one
  const InstrId id = instrs_.add(kBlank);
  Instr& instr = instrs_[id];
  instr.op = spec.op;
  instr.imm = spec.imm;
  instr.aux = spec.aux;
  store_operands(instr, spec.operands);
  if (spec.type != kVoid) {
    instr.type = spec.type;
    instr.result_count = 1;
    instr.result = values_.add(Value{.type = spec.type, .instr = id});
  }
  link(id, block, before);
  return id;
}

void Body::add_results(InstrId id, std::span<const TypeId> types) {
  if (types.empty()) return;
  Instr& instr = instrs_[id];
  instr.type = types[0];
  instr.result = values_.next_id();
  for (const TypeId type : types) values_.add(Value{.type = type, .instr = id, .position = instr.result_count++});
}

void Body::erase(InstrId id) {
  Instr& instr = instrs_[id];
  if (!instr.next) remove_edges_from(instr.block);
  release_operands(id);
  unlink(id);
  instr.op = Op::None;
  instr.block = {};
  instr.operand_count = 0;
}

void Body::move(InstrId id, BlockId block, InstrId before) {
  unlink(id);
  link(id, block, before);
}

void Body::set_operand(InstrId id, u32 position, ValueId value) {
  ValueId& slot = mutable_operands(id)[position];
  --values_[resolve(slot)].use_count;
  slot = resolve(value);
  ++values_[slot].use_count;
}

void Body::set_operands(InstrId id, std::span<const ValueId> values) {
  release_operands(id);
  store_operands(instrs_[id], values);
}

void Body::append_operand(InstrId id, ValueId value) {
  Instr& instr = instrs_[id];
  value = resolve(value);
  ++values_[value].use_count;
  if (instr.operand_count < kInlineOperands) {
    instr.inline_operands[instr.operand_count++] = value;
    return;
  }
  List list;
  if (instr.operand_count > kInlineOperands) {
    list = overflow_list(instr);
  } else {
    value_lists_.reserve(list, 2 * kInlineOperands);
    for (const ValueId operand : instr.inline_operands) value_lists_.push(list, operand);
  }
  value_lists_.push(list, value);
  instr.inline_operands = {ValueId(list.offset), ValueId(list.capacity)};
  instr.operand_count = list.size;
}

void Body::store_operands(Instr& instr, std::span<const ValueId> values) {
  const u32 count = static_cast<u32>(values.size());
  ValueId* slot = instr.inline_operands.data();
  if (count > kInlineOperands) {
    List list = instr.operand_count > kInlineOperands ? overflow_list(instr) : List{};
    value_lists_.reserve(list, count);
    instr.inline_operands = {ValueId(list.offset), ValueId(list.capacity)};
    slot = value_lists_[list].data();
  }
  instr.operand_count = count;
  for (const ValueId value : values) {
    *slot = resolve(value);
    ++values_[*slot++].use_count;
  }
}

void Body::release_operands(InstrId id) {
  for (const ValueId operand : operands(id)) --values_[resolve(operand)].use_count;
}

void Body::link(InstrId id, BlockId block, InstrId before) {
  Instr& instr = instrs_[id];
  InstrId& previous_of_next = before ? instrs_[before].previous : blocks_[block].last;
  instr.block = block;
  instr.next = before;
  instr.previous = std::exchange(previous_of_next, id);
  (instr.previous ? instrs_[instr.previous].next : blocks_[block].first) = id;
}

void Body::unlink(InstrId id) {
  const Instr& instr = instrs_[id];
  (instr.previous ? instrs_[instr.previous].next : blocks_[instr.block].first) = instr.next;
  (instr.next ? instrs_[instr.next].previous : blocks_[instr.block].last) = instr.previous;
}

}  // namespace nx
