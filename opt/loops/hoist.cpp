// opt/loops/hoist.cpp: moves what does not change in a loop to just before it, inner loops first.
// A check, a load or a division moves only if the first iteration would have run it before anything else that can be
// seen, so traps keep their order; a load also if its address is known to be valid.
// Needs: split edges. Keeps valid: the analyses. Cost: linear for each level of nesting.
#include "opt/analysis/accesses.h"
#include "opt/edit/edges.h"
#include "opt/memory/memory_events.h"
#include "opt/passes.h"

namespace nx {
namespace {

class Hoisting {
 public:
  explicit Hoisting(PassContext& context)
      : context_(context),
        body_(context.body),
        loops_(context.loops()),
        dominators_(context.dominators()),
        aliases_(context),
        writes_(context.scratch) {}

  Changed run() {
    for (const LoopId id : loops_.ids()) {
      loop_ = id;
      if (loops_[id].entering && loops_[id].latch && !body_[loops_[id].header].is_cold) hoist_from_loop();
    }
    return changed_;
  }

 private:
  static constexpr u32 kMostWrites = 64;
  // More than this many would only be spilled.
  static constexpr u32 kMostHoisted = 64;

  enum class Writers : u8 { None, StoresToIt, Others };

  void hoist_from_loop() {
    find_writes();
    hoisted_ = 0;
    is_sure_to_run_ = has_no_effect_yet_ = true;
    for (const BlockId block : loops_.blocks(loop_)) {
      if (loops_.loop_of(block) == loop_ && !body_[block].is_cold) hoist_from_block(block);
      is_sure_to_run_ = false;
    }
  }

  void find_writes() {
    writes_.clear();
    for (const BlockId block : loops_.blocks(loop_)) {
      for (const InstrId id : body_.instrs_in(block)) {
        const Op op = body_[id].op;
        if (!has_effect(op, kMayChangeMemory)) continue;
        if (writes_.size() > kMostWrites) return;
        writes_.push_back({id, op, op == Op::Store ? aliases_.place_of(id) : Place{}});
      }
    }
  }

  void hoist_from_block(BlockId block) {
    const bool runs_every_turn = dominators_.dominates(block, loops_[loop_].latch);
    for (const InstrId id : body_.instrs_in(block)) {
      if (hoisted_ < kMostHoisted && has_invariant_operands(id) && try_to_hoist(id, runs_every_turn)) continue;
      const Op op = body_[id].op;
      if (has_effect(op, effects::kTraps | effects::kOrdered | effects::kConvergent)) is_sure_to_run_ = false;
      if (has_effect(op, effects::kWrites)) has_no_effect_yet_ = false;
    }
  }

  // In such a loop, even what a branch may skip is worth moving.
  bool is_small_loop() const { return loops_[loop_].blocks.size <= 8; }
  bool is_invariant(ValueId value) const { return !loops_.contains(loop_, body_.defining_block(value)); }

  bool has_invariant_operands(InstrId id) const {
    const std::span<const ValueId> operands = body_.operands(id);
    return std::all_of(operands.begin(), operands.end(), [&](ValueId operand) { return is_invariant(operand); });
  }

  bool try_to_hoist(InstrId id, bool runs_every_turn) {
    const Instr& instr = body_[id];
    if (instr.op == Op::Load) return try_to_hoist_load(id, runs_every_turn);
    bool moves = false;
    if (instr.op == Op::Check) {
      moves = is_sure_to_run_ && has_no_effect_yet_;
    } else if (op_info(instr.op).effects == effects::kPartial) {
      moves = is_sure_to_run_ ||
              (!is_vector(instr.type) && body_.integer_constant(instr.inline_operands[1]).value_or(0) != 0);
    } else if (is_pure(instr.op)) {
      moves = runs_every_turn || is_small_loop();
    }
    if (moves) move_out(id);
    return moves;
  }

  bool try_to_hoist_load(InstrId id, bool runs_every_turn) {
    const Place place = aliases_.place_of(id);
    // Where a branch skips the load of a bool, the byte may be another variant's, and neither 0 nor 1.
    const bool may_run_early = runs_every_turn || (is_small_loop() && body_[id].type != kBool);
    if (!is_sure_to_run_ && !(may_run_early && is_valid_address(place))) return false;
    const Writers writers = writers_of(place);
    if (writers == Writers::None) move_out(id);
    if (writers == Writers::StoresToIt) {
      // With the first value at hand, load forwarding carries it round the loop.
      Builder builder(context_.module, body_);
      builder.move_before(body_.terminator(loops_[loop_].entering));
      builder.load(body_[id].type, body_.operand(id, 0), body_[id].imm);
      changed_ = Changed::Instrs;
    }
    return writers == Writers::None;
  }

  Writers writers_of(const Place& place) const {
    if (writes_.size() > kMostWrites)
      return aliases_.origin_of(place.root) == Origin::ReadOnly ? Writers::None : Writers::Others;
    Writers writers = Writers::None;
    for (const MemoryEvent& write : writes_) {
      if (!may_write(aliases_, write, place)) continue;
      if (write.op != Op::Store || !write.place.covers(place)) return Writers::Others;
      writers = Writers::StoresToIt;
    }
    return writers;
  }

  // In bytes, or 0 if the value is not the start of an object of a known size.
  i64 object_size(ValueId base) const {
    const Value& value = body_[base];
    if (value.kind == ValueKind::Global) {
      const Global& global = context_.module.globals[GlobalId(static_cast<u32>(value.bits))];
      return global.linkage == Linkage::Extern ? 0 : global.size;
    }
    if (value.block == kEntryBlock) return context_.module.signature_of(body_.function()).params[value.position].size;
    const Instr* definition = body_.definition(base);
    return definition != nullptr && definition->op == Op::Alloca ? definition->imm : 0;
  }

  bool is_valid_address(const Place& place) const {
    return place.offset >= 0 && place.offset + place.size <= object_size(place.base);
  }

  void move_out(InstrId id) {
    const BlockId entering = loops_[loop_].entering;
    body_.move(id, entering, body_.terminator(entering));
    ++hoisted_;
    changed_ = Changed::Instrs;
  }

  PassContext& context_;
  Body& body_;
  const LoopForest& loops_;
  const Dominators& dominators_;
  Aliases aliases_;
  ArenaVector<MemoryEvent> writes_;
  LoopId loop_;
  u32 hoisted_ = 0;
  bool is_sure_to_run_ = false;  // the first iteration gets here
  bool has_no_effect_yet_ = false;
  Changed changed_ = Changed::Nothing;
};

}  // namespace

Changed hoist_invariants(PassContext& context) { return Hoisting(context).run(); }

}  // namespace nx
