// opt/memory/combine_loads.cpp: turns a number that is put together from neighbouring bytes, in either order, into one
// load. It stands where the last of the narrow loads stood, so every check has passed by then.
// Needs: nothing. Keeps valid: the analyses. Cost: linear.
#include <bit>

#include "ir/op_info.h"
#include "ir/target/legality.h"
#include "opt/analysis/accesses.h"
#include "opt/passes.h"

namespace nx {
namespace {

// The loads that are the bytes of a value, from the lowest up.
struct ByteSources {
  std::array<InstrId, 8> loads;
  u32 count = 0;
};

// False unless the value is made of nothing but loaded bytes, each in a place of its own.
bool gather_bytes(const Body& body, ValueId value, u32 position, u32 end, ByteSources& bytes, u32 depth = 0) {
  constexpr u32 kDeepest = 10;
  const Instr* instr = body.definition(value);
  if (instr == nullptr || !is_integer(instr->type) || depth > kDeepest || (depth > 0 && body[value].use_count > 1))
    return false;
  end = std::min(end, position + size_of(instr->type));
  const auto gather = [&](u32 operand, u32 at) {
    return gather_bytes(body, instr->inline_operands[operand], at, end, bytes, depth + 1);
  };
  switch (instr->op) {
    case Op::Or:
    case Op::Add: return gather(1, position) && gather(0, position);
    case Op::Zext: return gather(0, position);
    case Op::Shl: {
      const u64 count = body.integer_constant(instr->inline_operands[1]).value_or(1);
      return count % 8 == 0 && count < bit_width(instr->type) && gather(0, position + static_cast<u32>(count / 8));
    }
    case Op::Load:
      if (instr->type != kI8 || position >= end || bytes.loads[position]) return false;
      bytes.loads[position] = body[value].instr;
      ++bytes.count;
      return true;
    default: return false;
  }
}

// 1 if the addresses rise with the bytes, -1 if they fall, and otherwise 0.
i64 byte_direction(const Body& body, const ByteSources& bytes) {
  const auto loads = std::span(bytes.loads).first(bytes.count);
  if (bytes.count < 2 || !std::has_single_bit(bytes.count) || std::count(loads.begin(), loads.end(), InstrId{}) > 0)
    return 0;
  const Instr& first = body[loads[0]];
  const i64 direction = body[loads[1]].imm > first.imm ? 1 : -1;
  for (u32 i = 1; i < bytes.count; ++i) {
    const Instr& load = body[loads[i]];
    if (load.inline_operands[0] != first.inline_operands[0] || load.imm != first.imm + direction * i) return 0;
  }
  return direction;
}

// The last of the loads, if they all come shortly before `user` with no write between them.
InstrId last_of_unbroken_run(const Body& body, const ByteSources& bytes, InstrId user) {
  constexpr u32 kLongestRun = 96;
  InstrId last;
  u32 seen = 0;
  InstrId id = body[user].previous;
  for (u32 steps = 0; id && steps < kLongestRun; id = body[id].previous, ++steps) {
    if (last && has_effect(body[id].op, kMayChangeMemory)) break;
    if (std::find(bytes.loads.begin(), bytes.loads.end(), id) == bytes.loads.end()) continue;
    if (!last) last = id;
    if (++seen == bytes.count) return last;
  }
  return {};
}

bool combine_at(PassContext& context, InstrId id) {
  Body& body = context.body;
  ByteSources bytes;
  if (!gather_bytes(body, body[id].result, 0, 8, bytes)) return false;
  const i64 direction = byte_direction(body, bytes);
  const Target target = context.module.target_of(body.function());
  if (direction == 0 || target.arch == Arch::Gpu) return false;
  const Legality& legality = legality_of(target.arch);
  if (bytes.count > legality.widest_unaligned_access) return false;
  if (direction < 0 && !legality.is_native(target.features, {Op::Bswap64, kI64, kI64})) return false;
  const InstrId last = last_of_unbroken_run(body, bytes, id);
  if (!last) return false;

  Builder builder = context.builder();
  builder.move_before(last);
  const i64 offset = body[bytes.loads[direction > 0 ? 0 : bytes.count - 1]].imm;
  ValueId value = builder.load(integer_type(bytes.count), body.operand(last, 0), offset);
  if (direction < 0) {
    const ValueId swapped = builder.unary(Op::Bswap64, builder.resize(value, kI64, false));
    value = builder.binary(Op::ShrU, swapped, builder.constant(kI64, 64 - 8 * bytes.count));
  }
  const ValueId whole = builder.resize(value, body[id].type, false);
  body.replace(body[id].result, whole);
  body.erase(id);
  return true;
}

}  // namespace

Changed combine_loads(PassContext& context) {
  Body& body = context.body;
  Changed changed = Changed::Nothing;
  // Backwards, so that the widest value is tried before its parts.
  for (u32 index = body.instr_ids().size(); index-- > 0;) {
    const Instr& instr = body[InstrId(index)];
    if ((instr.op == Op::Or || instr.op == Op::Add) && body[instr.result].use_count > 0 &&
        combine_at(context, InstrId(index)))
      changed = Changed::Instrs;
  }
  return changed;
}

}  // namespace nx
