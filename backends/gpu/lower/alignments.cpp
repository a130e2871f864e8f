// backends/gpu/lower/alignments.cpp: what divides each address, since the IR lets any access be unaligned.
// Cost: linear for each level of loop nesting, times the four steps that an alignment can fall.
#include "backends/gpu/lower/lowering.h"

namespace nx::gpu {
namespace {

// Of the pointer that an instruction may leave in memory.
u32 stored_alignment(const Body& body, const Instr& instr, const SideTable<ValueId, u32>& known) {
  if (instr.op == Op::PtrToInt) return 1;
  const bool stores_pointer = instr.op == Op::Store && body.type_of(body.operands(instr)[1]) == kPtr;
  return stores_pointer ? known[body.operands(instr)[1]] : kMostAlignment;
}

u32 result_alignment(const Body& body, const Instr& instr, const SideTable<ValueId, u32>& known, u32 in_memory) {
  const std::span<const ValueId> operands = body.operands(instr);
  switch (instr.op) {
    case Op::Alloca: return kMostAlignment;
    case Op::Load: return instr.type == kPtr ? in_memory : 1;
    case Op::Copy:
    case Op::AddrOf:
    case Op::Zext:
    case Op::Sext:
    case Op::Trunc:
    case Op::Neg:
    case Op::PtrToInt:
    case Op::IntToPtr: return known[operands[0]];
    case Op::Add:
    case Op::Sub:
    case Op::Or:
    case Op::Xor: return std::min(known[operands[0]], known[operands[1]]);
    case Op::Select: return std::min(known[operands[1]], known[operands[2]]);
    case Op::And: return std::max(known[operands[0]], known[operands[1]]);
    case Op::Mul: return alignment_of(i64{known[operands[0]]} * known[operands[1]]);
    case Op::Shl: {
      const i64 count = body.integer_constant(operands[1]).value_or(0) & (bit_width(instr.type) - 1);
      return alignment_of(i64{known[operands[0]]} << std::min<i64>(count, 4));
    }
    case Op::Gep: {
      const i64 step = operands.size() > 1 ? i64{known[operands[1]]} * instr.aux : 0;
      return alignment_of(known[operands[0]] | instr.imm | step);
    }
    default: return 1;
  }
}

}  // namespace

SideTable<ValueId, u32> find_alignments(const Module& module, const Body& body, const BlockOrder& order, Arena& arena,
                                        u32 most) {
  SideTable<ValueId, u32> known(arena, body.value_ids().size(), most);
  for (const ValueId id : body.value_ids()) {
    if (const std::optional<i64> number = body.integer_constant(id)) known[id] = alignment_of(*number | most);
  }
  u32 in_memory = most;
  for (const DataAddress& address : module.data_addresses) in_memory = alignment_of(in_memory | address.addend);
  bool has_changed = true;
  const auto lower_to = [&](ValueId id, u32 alignment) {
    has_changed |= alignment < known[id];
    known[id] = std::min(known[id], alignment);
  };
  while (std::exchange(has_changed, false)) {
    for (const BlockId block : order.blocks()) {
      for (const InstrId id : body.instrs_in(block)) {
        for (const ValueId result : body.results(id))
          lower_to(result, result_alignment(body, body[id], known, in_memory));
        const u32 stored = stored_alignment(body, body[id], known);
        has_changed |= stored < in_memory;
        in_memory = std::min(in_memory, stored);
        if (body[id].op != Op::Br) continue;
        const std::span<const ValueId> params = body.params(body.successors(block)[0]);
        for (u32 i = 0; i < params.size(); ++i) lower_to(params[i], known[body.operand(id, i)]);
      }
    }
  }
  return known;
}

}  // namespace nx::gpu
