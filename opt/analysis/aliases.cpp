// opt/analysis/aliases.cpp: follows each pointer to its root in one walk, guessing that a loop keeps the root it was
// entered with, and walks again if a guess was wrong. Cost: linear, and constant for each question.
#include "opt/analysis/aliases.h"

#include "ir/op_info.h"
#include "opt/analysis/accesses.h"

namespace nx {
namespace {

bool has_param_bit(u64 bits, u32 position) { return position >= 64 || (bits >> position & 1) != 0; }

// Whether it may stand for the accesses of another thread or a device.
bool shows_other_writers(Op op) {
  return has_effect(op, effects::kOrdered | effects::kConvergent) && op != Op::Prefetch;
}

bool are_apart(i64 low, i64 high, i64 other_low, i64 other_high) { return high <= other_low || other_high <= low; }

}  // namespace

const Summary& summary_of_call(const Callees& callees, const Instr& call) {
  static constexpr Summary kWorst;
  return call.op == Op::Call ? callees[FuncId(call.aux)].summary : kWorst;
}

Aliases::Aliases(PassContext& context)
    : module_(context.module),
      body_(context.body),
      callees_(context.callees),
      order_(context.order()),
      roots_(context.scratch, body_.value_ids().size()) {
  constexpr u32 kMostGuesses = 3;
  describe_params();
  u32 guesses = 0;
  while (!trace(order_.blocks(), guesses < kMostGuesses)) ++guesses;
}

void Aliases::describe_params() {
  const std::span<const Param> params = module_.signature_of(body_.function()).params;
  for (const ValueId value : body_.params(kEntryBlock)) {
    const Passing passing = params[body_[value].position].passing;
    roots_[value] = {value, passing == Passing::Borrowed    ? Origin::ReadOnly
                            : passing == Passing::Result    ? Origin::Result
                            : passing == Passing::StackCopy ? Origin::Slot
                                                            : Origin::Param};
  }
  for (const ValueId value : body_.value_ids()) {
    if (body_[value].kind == ValueKind::Global) roots_[value] = {value, origin_of_new(value), true};
  }
}

Origin Aliases::origin_of_new(ValueId root) const {
  if (!root || body_[root].kind != ValueKind::Global) return Origin::Unknown;
  const Global& global = module_.globals[GlobalId(static_cast<u32>(body_[root].bits))];
  // The linker may give one object two names.
  if (global.linkage == Linkage::Extern) return Origin::Unknown;
  return global.is_constant ? Origin::ReadOnly : Origin::Global;
}

bool Aliases::trace(std::span<const BlockId> blocks, bool trusts_loops) {
  bool guessed_right = true;
  for (const BlockId block : blocks) {
    for (const ValueId param : body_.params(block)) {
      if (block != kEntryBlock && body_.type_of(param) == kPtr) trace_param(param, trusts_loops);
    }
    for (const InstrId id : body_.instrs_in(block)) {
      if (body_[id].op == Op::Br) {
        guessed_right &= trace_jump(block);
      } else {
        trace_instr(id);
      }
    }
  }
  return guessed_right;
}

// A null pointer has no root, and agrees with any.
void Aliases::trace_param(ValueId param, bool trusts_loops) {
  const BlockId block = body_[param].block;
  Root& entry = roots_[param];
  entry.root = {};
  for (const BlockId predecessor : body_.predecessors(block)) {
    const ValueId argument = body_.operand(body_.terminator(predecessor), body_[param].position);
    if (order_.is_back_edge(predecessor, block)) {
      entry.is_mixed |= !trusts_loops;
    } else if (body_.integer_constant(argument) != 0) {
      const ValueId root = roots_[argument].root;
      entry.is_mixed |= !root || (entry.root && entry.root != root);
      entry.root = root;
    }
  }
  entry.is_mixed |= !entry.root;
  if (!entry.is_mixed) return;
  entry.root = param;
  for (const BlockId predecessor : body_.predecessors(block)) {
    if (!order_.is_back_edge(predecessor, block))
      escape(body_.operand(body_.terminator(predecessor), body_[param].position));
  }
}

bool Aliases::trace_jump(BlockId block) {
  const BlockId target = body_.successors(block)[0];
  if (!order_.is_back_edge(block, target)) return true;
  bool guessed_right = true;
  for (const ValueId param : body_.params(target)) {
    const ValueId argument = body_.operand(body_.terminator(block), body_[param].position);
    if (body_.type_of(param) != kPtr || body_.integer_constant(argument) == 0) continue;
    Root& entry = roots_[param];
    if (entry.is_mixed) {
      escape(argument);
    } else if (roots_[argument].root != entry.root) {
      entry.is_mixed = true;
      guessed_right = false;
    }
  }
  return guessed_right;
}

void Aliases::trace_instr(InstrId id) {
  const Instr& instr = body_[id];
  if (is_integer(instr.type) && op_info(instr.op).family == Family::Integer) return;
  const std::span<const ValueId> operands = body_.operands(instr);
  if (instr.op == Op::Gep ||
      (instr.op == Op::Select && instr.type == kPtr && roots_[operands[1]].root == roots_[operands[2]].root)) {
    roots_[instr.result].root = roots_[operands[instr.op == Op::Gep ? 0 : 1]].root;
    return;
  }
  for (u32 i = 0; i < operands.size(); ++i) {
    const ValueId root = roots_[operands[i]].root;
    if (!root) continue;
    if (instr.op == Op::Return) {
      roots_[root].is_returned = true;
    } else if (!roots_[root].escapes && lets_escape(instr, i)) {
      roots_[root].escapes = true;
    }
  }
  for (const ValueId result : body_.results(id)) {
    if (body_.type_of(result) != kPtr) continue;
    const bool is_fresh = instr.op == Op::Call && summary_of_call(callees_, instr).returns_fresh;
    roots_[result].root = result;
    roots_[result].origin = instr.op == Op::Alloca ? Origin::Slot : is_fresh ? Origin::Fresh : Origin::Unknown;
  }
}

bool Aliases::lets_escape(const Instr& instr, u32 position) const {
  if (is_call(instr.op)) return call_captures(instr, position);
  const OpInfo& info = op_info(instr.op);
  if (info.family == Family::Compare || instr.op == Op::Prefetch) return false;
  if (info.family == Family::System || position >= info.operands.size()) return true;
  return !info.operands[position].is_read && !info.operands[position].is_written;
}

void Aliases::escape(ValueId pointer) {
  if (const ValueId root = roots_[pointer].root) roots_[root].escapes = true;
}

ValueId Aliases::root_of(ValueId pointer) const {
  pointer = body_.resolve(pointer);
  while (!roots_.covers(pointer)) {
    const Instr* definition = body_.definition(pointer);
    if (definition == nullptr || definition->op != Op::Gep) {
      return body_[pointer].kind == ValueKind::Global ? pointer : ValueId{};
    }
    pointer = body_.resolve(definition->inline_operands[0]);
  }
  return roots_[pointer].root;
}

Place Aliases::place_at(ValueId pointer, i64 offset, i64 size) const {
  ValueId base = body_.resolve(pointer);
  const Instr* gep = body_.definition(base);
  if (gep != nullptr && gep->op == Op::Gep && gep->operand_count == 1 && fits_signed(gep->imm, 32)) {
    offset += gep->imm;
    base = body_.resolve(gep->inline_operands[0]);
  }
  return {root_of(base), base, offset, size};
}

Place Aliases::place_of(InstrId access) const {
  const Instr& instr = body_[access];
  Place place = place_at(instr.inline_operands[0], instr.imm, size_of(accessed_type(body_, instr)));
  if (instr.reach.base) place.reach = {body_.resolve(instr.reach.base), instr.reach.low, instr.reach.high};
  return place;
}

Place Aliases::place_of_operand(InstrId id, u32 position) const {
  const Instr& instr = body_[id];
  if (instr.op == Op::Load || instr.op == Op::Store) return place_of(id);
  const OperandInfo& info = op_info(instr.op).operands[position];
  i64 size = info.extent == Extent::Fixed ? info.bytes : Place::kUnknownSize;
  if (info.extent == Extent::PerCount) {
    const std::optional<i64> count = body_.integer_constant(body_.resolve(body_.operand(id, info.count)));
    if (count && *count >= 0 && fits_signed(*count, 24)) size = *count * info.bytes;
  }
  return place_at(body_.operand(id, position), 0, size);
}

bool Aliases::may_share_object(ValueId root, ValueId other_root) const {
  if (root == other_root || !root || !other_root) return true;
  Origin lesser = origin_of(root);
  Origin greater = origin_of(other_root);
  if (greater < lesser) {
    std::swap(lesser, greater);
    std::swap(root, other_root);
  }
  // Where bytes do not change, sharing them does not matter.
  if (lesser == Origin::ReadOnly || greater == Origin::ReadOnly) return false;
  if (lesser == Origin::Unknown) return !is_private(other_root);
  return lesser == Origin::Param && greater <= Origin::Global;
}

bool Aliases::may_overlap(const Place& a, const Place& b) const {
  if (a.base == b.base) return !are_apart(a.offset, a.offset + a.size, b.offset, b.offset + b.size);
  if (!may_share_object(a.root, b.root)) return false;
  if (a.reach.base == b.base) return !are_apart(a.reach.low, a.reach.high, b.offset, b.offset + b.size);
  if (b.reach.base == a.base) return !are_apart(b.reach.low, b.reach.high, a.offset, a.offset + a.size);
  return !a.reach.base || a.reach.base != b.reach.base ||
         !are_apart(a.reach.low, a.reach.high, b.reach.low, b.reach.high);
}

Passing Aliases::passing_of(const Instr& call, u32 position) const {
  if (call.op != Op::Call) return Passing::Value;
  const std::span<const Param> params = module_.signature_of(FuncId(call.aux)).params;
  return position < params.size() ? params[position].passing : Passing::Value;
}

bool Aliases::call_writes_through(const Instr& call, u32 position) const {
  const Passing passing = passing_of(call, position);
  if (passing == Passing::Borrowed || passing == Passing::StackCopy) return false;
  return has_param_bit(summary_of_call(callees_, call).written_params, position);
}

bool Aliases::call_captures(const Instr& call, u32 position) const {
  if (passing_of(call, position) != Passing::Value) return false;
  return has_param_bit(summary_of_call(callees_, call).captured_params, position);
}

bool Aliases::operand_may_touch(InstrId id, const Place& place, bool writes) const {
  const Instr& instr = body_[id];
  const std::span<const ValueId> operands = body_.operands(instr);
  for (u32 i = 0; i < operands.size(); ++i) {
    if (body_.type_of(operands[i]) != kPtr) continue;
    if (is_call(instr.op) || i >= op_info(instr.op).operands.size() || instr.op == Op::Trap) {
      if ((!writes || call_writes_through(instr, i)) && may_share_object(root_of(operands[i]), place.root)) return true;
      continue;
    }
    const OperandInfo& info = op_info(instr.op).operands[i];
    if ((writes ? info.is_written : info.is_read) && may_overlap(place_of_operand(id, i), place)) return true;
  }
  return false;
}

bool Aliases::may_write(InstrId id, const Place& place) const {
  const Instr& instr = body_[id];
  if (instr.op == Op::Store) return may_overlap(place_of(id), place);
  if (origin_of(place.root) == Origin::ReadOnly) return false;
  const bool writes_anywhere =
      is_call(instr.op) ? summary_of_call(callees_, instr).writes_anywhere : shows_other_writers(instr.op);
  if (writes_anywhere && !is_private(place.root)) return true;
  return has_effect(instr.op, effects::kWrites) && operand_may_touch(id, place, true);
}

bool Aliases::may_read(InstrId id, const Place& place) const {
  const Instr& instr = body_[id];
  if (instr.op == Op::Load) return may_overlap(place_of(id), place);
  const Summary& summary = summary_of_call(callees_, instr);
  const bool reads_anywhere = is_call(instr.op)
                                  ? summary.reads || summary.must_run
                                  : shows_other_writers(instr.op) || has_effect(instr.op, effects::kTraps);
  if (reads_anywhere && !is_private(place.root)) return true;
  return has_effect(instr.op, effects::kReads) && operand_may_touch(id, place, false);
}

}  // namespace nx
