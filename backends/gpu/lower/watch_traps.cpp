// backends/gpu/lower/watch_traps.cpp: makes a loop that may be waiting for another thread end once any thread has
// trapped. That one does no more, so the loop might never end, and the launch with it.
//
// A loop that counts its way to an exit is left alone, as is every loop of a kernel whose threads cannot meet.
// Needs: numbered traps. Leaves: a counter in a stack slot. Cost: linear.
#include "backends/gpu/lower/lowering.h"
#include "ir/analysis/dominators.h"
#include "ir/analysis/loops.h"
#include "ir/builder.h"
#include "ir/op_info.h"
#include "opt/edit/edges.h"

namespace nx::gpu {
namespace {

// The trap record is in global memory, which is far slower than a short loop.
constexpr i64 kTurnsBetweenLooks = 64;
constexpr size_t kMostTracedValues = 64;

bool meets_other_threads(const Instr& instr) {
  const bool is_atomic = has_effect(instr.op, effects::kWrites) && instr.result_count > 0;
  return is_atomic || instr.op == Op::VolatileLoad || has_effect(instr.op, effects::kConvergent);
}

// Whether the condition follows from counters of the loop, and from nothing that it reads.
bool is_counted(const Body& body, const LoopForest& loops, LoopId loop, ValueId condition) {
  std::vector<ValueId> traced{condition};
  const auto trace = [&](ValueId id) {
    if (std::ranges::count(traced, body.resolve(id)) == 0) traced.push_back(body.resolve(id));
  };
  bool has_counter = false;
  for (size_t i = 0; i < traced.size(); ++i) {
    if (i == kMostTracedValues) return false;
    const ValueId id = traced[i];
    const BlockId home = body.defining_block(id);
    if (!loops.contains(loop, home)) continue;
    if (const Instr* source = body.definition(id)) {
      if (has_effect(source->op, effects::kReads) || meets_other_threads(*source)) return false;
      for (const ValueId operand : body.operands(*source)) trace(operand);
      continue;
    }
    // Any other parameter than a counter, or the result of `&&` or `||`, hides the branch that chose it.
    const bool is_counter = home == loops[loop].header;
    if (is_counter == (body.type_of(id) == kBool)) return false;
    has_counter |= is_counter;
    for (const BlockId from : body.predecessors(home)) {
      const ValueId argument = argument_from(body, from, id);
      if (is_counter && loops.contains(loop, from) && body.definition(argument) == nullptr) return false;
      trace(argument);
    }
  }
  return has_counter;
}

std::vector<BlockId> find_uncounted_headers(const Body& body) {
  Arena arena;
  const BlockOrder order(body, arena);
  const LoopForest loops(body, order, arena);
  const Dominators dominators(body, order, arena);
  std::vector<bool> has_counted_exit(loops.ids().size());
  for (const BlockId block : order.blocks()) {
    const LoopId loop = loops.loop_of(block);
    const InstrId last = body.terminator(block);
    if (!loop || body[last].op != Op::BrCond) continue;
    const auto leaves = [&](BlockId to) { return !loops.contains(loop, to); };
    if (has_counted_exit[loop.index] || std::ranges::none_of(body.successors(block), leaves)) continue;
    const auto avoids_it = [&](BlockId from) { return !leaves(from) && !dominators.dominates(block, from); };
    has_counted_exit[loop.index] = is_counted(body, loops, loop, body.operand(last, 0)) &&
                                   std::ranges::none_of(body.predecessors(loops[loop].header), avoids_it);
  }
  std::vector<BlockId> headers;
  for (const LoopId loop : loops.ids()) {
    if (!has_counted_exit[loop.index]) headers.push_back(loops[loop].header);
  }
  return headers;
}

// Text IR may hold one anywhere, but the languages expect it only in a loop that can trap. It never has to see a trap.
void drop_written_looks(Body& body) {
  for (const InstrId id : body.instr_ids()) {
    if (!body[id].block || body[id].op != Op::GpuMayGoOn) continue;
    body.replace(body[id].result, body.repeated_constant(kBool, 1));
    body.erase(id);
  }
  body.resolve_all();
}

}  // namespace

bool watch_traps(const Lowering& context, Body& body) {
  drop_written_looks(body);
  bool can_trap = false;
  bool can_wait = false;
  for (const InstrId id : body.instr_ids()) {
    if (!body[id].block) continue;
    can_trap |= has_effect(body[id].op, effects::kTraps);
    can_wait |= meets_other_threads(body[id]);
  }
  if (!can_trap || !can_wait || context.kernel.is_stage()) return false;
  const std::vector<BlockId> headers = find_uncounted_headers(body);
  if (headers.empty()) return false;

  Builder builder(context.module, body);
  const ValueId turns = builder.stack_slot(4, 4);
  const ValueId zero = builder.constant(kI32, 0);
  builder.move_before(body.terminator(kEntryBlock));
  builder.store(turns, zero);
  for (const BlockId header : headers) {
    builder.move_before(body[header].first);
    const ValueId turn = builder.binary(Op::Add, builder.load(kI32, turns), builder.constant(kI32, 1));
    builder.store(turns, turn);
    const ValueId phase = builder.binary(Op::And, turn, builder.constant(kI32, kTurnsBetweenLooks - 1));
    // Only the first trap is reported, so any site will do.
    builder.emit(Op::Check, kVoid, {builder.emit(Op::GpuMayGoOn, kBool, {builder.compare(Op::Eq, phase, zero)})});
  }
  return true;
}

}  // namespace nx::gpu
