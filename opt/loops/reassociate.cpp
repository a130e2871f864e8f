// opt/loops/reassociate.cpp: reorders a chain of one associative integer operation in a loop so that the operands that
// are ready first are combined first. The invariant ones can then be hoisted, and the value that the last iteration
// finished with waits for one operation instead of all.
// Needs: nothing. Keeps valid: the analyses. Cost: linear. After Briggs and Cooper, "Effective Partial Redundancy
// Elimination".
#include "ir/op_info.h"
#include "opt/analysis/induction.h"
#include "opt/edit/edges.h"
#include "opt/passes.h"

namespace nx {
namespace {

class Reassociation {
 public:
  explicit Reassociation(PassContext& context)
      : context_(context),
        body_(context.body),
        builder_(context.builder()),
        ready_(context.scratch, body_.value_ids().size()),
        is_rewritten_(context.scratch, body_.instr_ids().size()),
        terms_(context.scratch),
        links_(context.scratch) {}

  Changed run() {
    for (const LoopId id : context_.loops().ids()) {
      const Loop& loop = context_.loops()[id];
      if (loop.is_innermost && is_worth_optimizing(body_, loop)) rewrite_loop(Induction(context_, id));
    }
    return changed_;
  }

 private:
  static constexpr u32 kMostTerms = 12;
  // When a value is ready, in operations. A counter runs far ahead of what the last iteration had to compute.
  static constexpr u32 kInvariant = 0, kCounter = 1, kCarried = 32;

  struct Term {
    ValueId value;
    u32 ready = 0;
  };

  static bool is_chain_op(const Instr& instr) {
    return is_integer(instr.type) && (instr.op == Op::Add || instr.op == Op::Xor || instr.op == Op::And ||
                                      instr.op == Op::Or || instr.op == Op::Mul);
  }

  u32 ready_at(ValueId value) const {
    return ready_.covers(value) && context_.loops().contains(loop_, body_.defining_block(value)) ? ready_[value]
                                                                                                 : kInvariant;
  }

  void rewrite_loop(const Induction& induction) {
    loop_ = context_.loops().loop_of(induction.loop().header);
    for (const BlockId block : induction.blocks()) {
      for (const ValueId param : body_.params(block)) {
        // A parameter that only takes over another's value was ready an iteration ago.
        const bool is_header = block == induction.loop().header;
        const bool is_older = is_header && body_[argument_from(body_, induction.loop().latch, param)].block == block;
        ready_[param] = is_header && induction.evolves(param) ? kCounter : is_older ? kCarried / 2 : kCarried;
      }
      for (const InstrId id : body_.instrs_in(block)) time(id);
      for (InstrId id = body_[block].last; id; id = body_[id].previous) {
        if (is_chain_op(body_[id]) && is_rewritten_.covers(id) && !is_rewritten_[id]) rewrite_chain(id);
      }
    }
  }

  void time(InstrId id) {
    u32 latest = kInvariant;
    for (const ValueId operand : body_.operands(id)) latest = std::max(latest, ready_at(operand));
    const u32 delay = !is_pure(body_[id].op) ? 4 : latest == kInvariant ? 0 : 1;
    for (const ValueId result : body_.results(id)) ready_[result] = latest + delay;
  }

  // Gives how many of the chain's operations vary in the loop.
  u32 gather_terms(InstrId id, u32 depth) {
    links_.push_back(id);
    u32 varying = ready_at(body_[id].result) == kInvariant ? 0 : 1;
    for (u32 i = 0; i < 2; ++i) {
      const ValueId operand = body_.resolve(body_.operand(id, i));
      const Instr* inner = body_.definition(operand);
      if (inner != nullptr && inner->op == body_[id].op && inner->block == body_[id].block &&
          body_[operand].use_count == 1 && ready_.covers(operand) && terms_.size() + depth < kMostTerms) {
        varying += gather_terms(body_[operand].instr, depth + 1);
      } else {
        terms_.push_back({operand, ready_at(operand)});
      }
    }
    return varying;
  }

  void rewrite_chain(InstrId root) {
    terms_.clear();
    links_.clear();
    const u32 varying = gather_terms(root, 0);
    // A constant stays outermost, where an address or another constant can absorb it.
    ValueId constant;
    if (body_.is_constant(terms_.back().value)) constant = terms_.pop_back().value;
    if (terms_.size() < 3) return;
    std::sort(terms_.begin(), terms_.end(),
              [](const Term& a, const Term& b) { return a.ready != b.ready ? a.ready < b.ready : a.value < b.value; });
    u32 ready = terms_[0].ready;
    u32 new_varying = constant ? 1 : 0;
    for (const Term& term : terms_.items().subspan(1)) {
      ready = std::max(ready, term.ready) + (term.ready == kInvariant ? 0 : 1);
      new_varying += term.ready == kInvariant ? 0 : 1;
    }
    const ValueId old = body_[root].result;
    if (new_varying >= varying && (ready < kCarried || ready + (constant ? 1 : 0) >= ready_[old])) return;

    const Op op = body_[root].op;
    builder_.move_before(root);
    ValueId value = terms_[0].value;
    for (const Term& term : terms_.items().subspan(1)) value = builder_.binary(op, value, term.value);
    if (constant) value = builder_.binary(op, value, constant);
    body_.replace(old, value);
    for (const InstrId link : links_) is_rewritten_[link] = true;
    changed_ = Changed::Instrs;
  }

  PassContext& context_;
  Body& body_;
  Builder builder_;
  SideTable<ValueId, u32> ready_;
  SideTable<InstrId, bool> is_rewritten_;
  ArenaVector<Term> terms_;
  ArenaVector<InstrId> links_;  // the operations of the chain
  LoopId loop_;
  Changed changed_ = Changed::Nothing;
};

}  // namespace

Changed reassociate(PassContext& context) { return Reassociation(context).run(); }

}  // namespace nx
