// opt/loops/carry_loads.cpp: where an iteration loads the element that the one before it stored, passes the value in a
// parameter instead, which takes the trip through memory off the loop's longest chain.
// Needs: rotated loops. Keeps valid: the analyses. Cost: linear, for loops of at most kMostStores stores.
#include "ir/op_info.h"
#include "opt/analysis/accesses.h"
#include "opt/analysis/aliases.h"
#include "opt/analysis/induction.h"
#include "opt/passes.h"

namespace nx {
namespace {

class LoadCarrying {
 public:
  LoadCarrying(PassContext& context, LoopId id, std::optional<Aliases>& aliases)
      : context_(context), body_(context.body), induction_(context, id), aliases_(aliases), stores_(context.scratch) {}

  // Only the loads that the first iteration is sure to run, since that one's value is loaded before the loop.
  bool run() {
    if (!find_stores()) return false;
    bool changed = false;
    for (const InstrId id : body_.instrs_in(induction_.loop().header)) {
      if (has_effect(body_[id].op, effects::kTraps)) break;
      if (body_[id].op != Op::Load) continue;
      for (const InstrId store : stores_) {
        if (!feeds(store, id) || !is_alone(store, id)) continue;
        carry(store, id);
        changed = true;
        break;
      }
    }
    return changed;
  }

 private:
  static constexpr u32 kMostStores = 8;

  // False if there is any other kind of write.
  bool find_stores() {
    for (const BlockId block : induction_.blocks()) {
      for (const InstrId id : body_.instrs_in(block)) {
        if (!has_effect(body_[id].op, kMayChangeMemory)) continue;
        if (body_[id].op != Op::Store || stores_.size() == kMostStores) return false;
        stores_.push_back(id);
      }
    }
    return true;
  }

  ValueId pointer_of(InstrId access) const { return body_.resolve(body_.operand(access, 0)); }

  bool feeds(InstrId store, InstrId load) {
    const i64 distance = body_[store].imm - body_[load].imm;
    if (pointer_of(store) != pointer_of(load) || std::abs(distance) < size_of(body_[load].type)) return false;
    if (body_.type_of(body_.operand(store, 1)) != body_[load].type) return false;
    if (!context_.dominators().dominates(body_[store].block, induction_.loop().latch)) return false;
    const Evolution address = induction_.evolution(pointer_of(load));
    return address && body_.integer_constant(address.step) == distance;
  }

  // No other store touches the element, in the iteration that writes it or in the one that reads it.
  bool is_alone(InstrId store, InstrId load) {
    const Aliases& aliases = aliases_ ? *aliases_ : aliases_.emplace(context_);
    return std::all_of(stores_.begin(), stores_.end(), [&](InstrId other) {
      const Place place = aliases.place_of(other);
      if (pointer_of(other) != pointer_of(load))
        return !aliases.may_share_object(place.root, aliases.root_of(pointer_of(load)));
      return other == store || (!aliases.may_overlap(place, aliases.place_of(store)) &&
                                !aliases.may_overlap(place, aliases.place_of(load)));
    });
  }

  void carry(InstrId store, InstrId load) {
    const Loop& loop = induction_.loop();
    const ValueId start = induction_.evolution(pointer_of(load)).start;
    const ValueId first = induction_.before_loop().load(body_[load].type, start, body_[load].imm);
    body_.replace(body_[load].result, body_.add_param(loop.header, body_[load].type));
    body_.append_operand(body_.terminator(loop.entering), first);
    body_.append_operand(body_.terminator(loop.latch), body_.operand(store, 1));
    body_.erase(load);
  }

  PassContext& context_;
  Body& body_;
  Induction induction_;
  std::optional<Aliases>& aliases_;
  ArenaVector<InstrId> stores_;
};

}  // namespace

Changed carry_loads(PassContext& context) {
  Changed changed = Changed::Nothing;
  std::optional<Aliases> aliases;
  for (const LoopId id : context.loops().ids()) {
    const Loop& loop = context.loops()[id];
    if (loop.is_innermost && is_worth_optimizing(context.body, loop) && LoadCarrying(context, id, aliases).run())
      changed = Changed::Instrs;
  }
  return changed;
}

}  // namespace nx
