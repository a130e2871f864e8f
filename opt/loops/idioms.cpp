// opt/loops/idioms.cpp: replaces a counted loop that only fills or copies memory by one operation, and removes one that
// does nothing but count. Values that are used after the loop are computed from the number of turns.
// Needs: rotated loops without checks. Keeps valid: nothing. Cost: linear.
#include "ir/op_info.h"
#include "opt/analysis/aliases.h"
#include "opt/analysis/induction.h"
#include "opt/edit/edges.h"
#include "opt/passes.h"

namespace nx {
namespace {

// A call to the runtime costs more than a loop of fewer bytes, unless the size is a constant.
constexpr i64 kFewestBytes = 64;

class IdiomFinder {
 public:
  IdiomFinder(PassContext& context, LoopId id, std::optional<Aliases>& aliases)
      : context_(context),
        body_(context.body),
        induction_(context, id),
        header_(induction_.loop().header),
        aliases_(aliases) {}

  bool replace_loop() {
    if (!is_only_jump(body_, induction_.loop().latch) || !find_accesses()) return false;
    const std::optional<CountedExit> exit = induction_.counted_exit();
    if (!exit || !all_results_evolve()) return false;
    const std::optional<TurnCount> count = induction_.turn_count(*exit);
    if (!count || body_.integer_constant(count->condition) != 1) return false;
    if (store_ && !emit_transfer(count->turns)) return false;
    keep_last_iteration(*exit, count->turns);
    return true;
  }

 private:
  bool find_accesses() {
    for (const InstrId id : body_.instrs_in(header_)) {
      const Op op = body_[id].op;
      InstrId& access = op == Op::Load ? load_ : store_;
      if (is_pure(op) || op == Op::BrCond) continue;
      if ((op != Op::Load && op != Op::Store) || access) return false;
      access = id;
    }
    return !load_ ||
           (store_ && body_.operand(store_, 1) == body_[load_].result && body_[body_[load_].result].use_count == 1);
  }

  bool all_results_evolve() const {
    const std::span<const ValueId> params = body_.params(header_);
    return std::all_of(params.begin(), params.end(), [&](ValueId param) { return induction_.evolves(param); });
  }

  // Where the access starts in the first iteration, if each iteration moves on by its size.
  ValueId first_address(InstrId access, u32 size) {
    const Evolution address = induction_.evolution(body_.operand(access, 0));
    if (!address || body_.integer_constant(address.step) != size) return {};
    return induction_.before_loop().offset(address.start, body_[access].imm);
  }

  // The byte that the value repeats, if it does.
  ValueId fill_byte(ValueId value) {
    const TypeId type = body_.type_of(value);
    if (!induction_.is_invariant(value) || is_vector(type)) return {};
    if (size_of(type) == 1) return induction_.before_loop().resize(value, kI8, false);
    if (body_[value].kind != ValueKind::ConstInt && body_[value].kind != ValueKind::ConstFloat) return {};
    const u64 bits = body_[value].bits;
    return canonical_bits(type, (bits & 0xFF) * 0x0101010101010101U) == bits ? body_.constant(kI8, bits) : ValueId{};
  }

  bool may_overlap() {
    if (!aliases_) aliases_.emplace(context_);
    return aliases_->may_share_object(aliases_->root_of(body_.operand(load_, 0)),
                                      aliases_->root_of(body_.operand(store_, 0)));
  }

  bool emit_transfer(ValueId turns) {
    const u32 size = size_of(body_.type_of(body_.operand(store_, 1)));
    const std::optional<i64> known_turns = body_.integer_constant(turns);
    if ((known_turns && *known_turns < kFewestBytes / size) || (load_ && may_overlap())) return false;
    const ValueId to = first_address(store_, size);
    const ValueId from = load_ ? first_address(load_, size) : fill_byte(body_.operand(store_, 1));
    if (!to || !from) return false;
    Builder& code = induction_.before_loop();
    const ValueId iterations = code.binary(Op::Add, turns, code.constant(kI64, 1));
    code.emit(load_ ? Op::MemoryCopy : Op::MemoryFill, kVoid,
              {to, from, code.binary(Op::Mul, iterations, code.constant(kI64, size))});
    context_.remark(body_[store_].location, load_ ? "loop replaced by a copy" : "loop replaced by a fill");
    body_.erase(store_);
    if (load_) body_.erase(load_);
    return true;
  }

  // The header runs once, with the parameters of the last iteration.
  void keep_last_iteration(const CountedExit& exit, ValueId turns) {
    ArenaVector<ValueId> arguments(context_.scratch);
    for (const ValueId param : body_.params(header_)) {
      const Evolution evolution = induction_.evolution(param);
      arguments.push_back(induction_.value_after(induction_.before_loop(), evolution, turns));
    }
    body_.set_operands(body_.terminator(induction_.loop().entering), arguments.items());
    replace_with_jump(body_, header_, exit.outside);
    body_.erase_block(induction_.loop().latch);
  }

  PassContext& context_;
  Body& body_;
  Induction induction_;
  BlockId header_;
  std::optional<Aliases>& aliases_;
  InstrId load_;
  InstrId store_;
};

// The runtime's own copy and fill, and whatever they call, must not end up calling themselves.
bool may_call_memory_routines(const Module& module, FuncId function) {
  const FuncId copy = module.routine(Routine::MemoryCopy);
  return copy && module.routine(Routine::MemoryFill) &&
         module.functions[function].location.file != module.functions[copy].location.file;
}

}  // namespace

Changed replace_idioms(PassContext& context) {
  if (!may_call_memory_routines(context.module, context.body.function())) return Changed::Nothing;
  Changed changed = Changed::Nothing;
  std::optional<Aliases> aliases;
  for (const LoopId id : context.loops().ids()) {
    const Loop& loop = context.loops()[id];
    if (loop.blocks.size != 2 || !is_worth_optimizing(context.body, loop)) continue;
    if (IdiomFinder(context, id, aliases).replace_loop()) changed = Changed::Blocks;
  }
  return changed;
}

}  // namespace nx
