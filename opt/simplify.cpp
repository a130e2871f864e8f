// opt/simplify.cpp: folds by the rule table, numbers values, and uses what dominating branches and checks have decided.
// One walk down the dominator tree, which also follows branches that turn out to go one way.
// Needs: split edges. Keeps valid: the analyses, unless it folds a branch. Cost: linear.
// After Briggs, Cooper and Simpson, "Value Numbering".
#include <bit>

#include "ir/op_info.h"
#include "ir/rules/fold.h"
#include "opt/edit/edges.h"
#include "opt/passes.h"

namespace nx {
namespace {

// The instructions seen so far, by opcode and operands. One that does not dominate its equal is replaced by it.
class ValueTable {
 public:
  ValueTable(const Body& body, Arena& arena)
      : body_(body), slots_(arena.array<InstrId>(std::bit_ceil(2 * body.instr_ids().size() + 16))) {}

  // The place of the instruction's equal, or an empty one.
  InstrId& slot_for(const Instr& instr) {
    constexpr u32 kMostProbes = 8;
    const size_t mask = slots_.size() - 1;
    size_t slot = hash(instr) >> 32 & mask;
    for (u32 probes = 0; slots_[slot] && !are_equal(body_[slots_[slot]], instr); ++probes) {
      if (probes == kMostProbes) return slots_[slot] = {};
      slot = (slot + 1) & mask;
    }
    return slots_[slot];
  }

 private:
  // The first two operands count in either order.
  static u64 hash(const Instr& instr) {
    const u64 first = instr.inline_operands[0].index;
    const u64 second = instr.operand_count > 1 ? instr.inline_operands[1].index : 0;
    const u64 third = instr.operand_count > 2 ? instr.inline_operands[2].index : 0;
    const u64 operands = hash_combine(third, std::min(first, second) << 32 | std::max(first, second));
    return hash_combine(operands, static_cast<u64>(instr.imm) << 16 ^ static_cast<u64>(instr.op));
  }

  static bool are_equal(const Instr& a, const Instr& b) {
    if (a.op != b.op || a.type != b.type || a.imm != b.imm || a.aux != b.aux) return false;
    if (a.operand_count != b.operand_count) return false;
    std::array<ValueId, kInlineOperands> operands = a.inline_operands;
    if (op_info(a.op).laws.commutative && operands[0] != b.inline_operands[0]) std::swap(operands[0], operands[1]);
    return std::equal(operands.begin(), operands.begin() + a.operand_count, b.inline_operands.begin());
  }

  const Body& body_;
  std::span<InstrId> slots_;
};

class Simplifier {
 public:
  explicit Simplifier(PassContext& context)
      : context_(context),
        body_(context.body),
        builder_(context.builder()),
        order_(context.order()),
        dominators_(context.dominators()),
        table_(body_, context.scratch),
        known_(context.scratch, body_.value_ids().size()),
        news_(context.scratch, body_.value_ids().size()),
        is_reached_(context.scratch, body_.block_ids().size()) {}

  Changed run() {
    is_reached_[kEntryBlock] = true;
    for (const BlockId block : dominators_.preorder()) {
      if (!is_reached_[block]) continue;
      block_ = block;
      if (body_[block].params.size > 0 && block != kEntryBlock) remove_trivial_params();
      learn_from_edge();
      for (const InstrId id : body_.instrs_in(block)) simplify_instr(id);
      for (const BlockId successor : body_.successors(block)) is_reached_[successor] = true;
    }
    if (changed_ == Changed::Blocks) {
      context_.forget_analyses();
      erase_unreachable_blocks(context_);
    }
    return changed_;
  }

 private:
  // From here on, in all that `block` dominates, the value is this constant.
  struct Known {
    ValueId constant;
    BlockId block;
  };

  // The one value that every edge still in use passes, if there is one.
  ValueId only_argument(ValueId param) const {
    ValueId only;
    for (const BlockId predecessor : body_.predecessors(block_)) {
      if (!is_reached_[predecessor] && !order_.is_back_edge(predecessor, block_)) continue;
      const ValueId argument = argument_from(body_, predecessor, param);
      if (argument == param || argument == only) continue;
      if (only) return {};
      only = argument;
    }
    return only;
  }

  // An earlier parameter that gets the same on every edge, or keeps its value wherever this one does.
  ValueId twin_of(ValueId param) const {
    constexpr u32 kMostCandidates = 32;
    const std::span<const BlockId> predecessors = body_.predecessors(block_);
    const u32 position = body_[param].position;
    for (const ValueId twin : body_.params(block_).first(position).last(std::min(position, kMostCandidates))) {
      const auto agrees = [&](BlockId from) {
        const ValueId own = argument_from(body_, from, param);
        const ValueId other = argument_from(body_, from, twin);
        return own == other || (own == param && other == twin);
      };
      if (!body_[twin].replacement && std::all_of(predecessors.begin(), predecessors.end(), agrees)) return twin;
    }
    return {};
  }

  void remove_trivial_params() {
    std::span<bool> removed;
    for (const ValueId param : body_.params(block_)) {
      ValueId only = only_argument(param);
      if (!only) only = twin_of(param);
      if (!only) continue;
      if (removed.empty()) removed = context_.scratch.array<bool>(body_.params(block_).size());
      removed[body_[param].position] = true;
      body_.replace(param, only);
    }
    if (removed.empty()) return;
    body_.remove_params(block_, removed);
    changed_ |= Changed::Instrs;
  }

  void learn_from_edge() {
    if (body_.predecessors(block_).size() != 1) return;
    const BlockId from = body_.predecessors(block_)[0];
    if (!ends_in(body_, from, Op::BrCond)) return;
    learn(body_.operand(body_.terminator(from), 0), body_.successors(from)[0] == block_);
  }

  void learn(ValueId condition, bool holds) {
    if (body_[condition].use_count > 1) remember(condition, body_.constant(kBool, holds));
    const Instr* test = body_.definition(condition);
    if (test == nullptr || test->op != (holds ? Op::Eq : Op::Ne)) return;
    const ValueId value = test->inline_operands[0];
    // A pointer keeps its root.
    if (body_.type_of(value) != kPtr && body_.is_constant(test->inline_operands[1]))
      remember(value, test->inline_operands[1]);
  }

  void remember(ValueId value, ValueId constant) {
    if (known_.covers(value) && !body_.is_constant(value)) known_[value] = {constant, block_};
  }

  void substitute_known(InstrId id) {
    // A constant among a jump's arguments costs an instruction where the value may cost none.
    const bool is_jump = body_[id].op == Op::Br;
    for (u32 i = 0; i < body_[id].operand_count; ++i) {
      const ValueId operand = body_.operand(id, i);
      if (!known_.covers(operand) || !known_[operand].constant) continue;
      if (!dominators_.dominates(known_[operand].block, block_) || (is_jump && body_.type_of(operand) != kBool))
        continue;
      body_.set_operand(id, i, known_[operand].constant);
      changed_ |= Changed::Instrs;
    }
  }

  void simplify_instr(InstrId id) {
    body_.resolve_operands(id);
    substitute_known(id);
    switch (body_[id].op) {
      case Op::Br:
      case Op::Call:
      case Op::Return: break;
      case Op::BrCond:
      case Op::Switch: simplify_branch(id); break;
      case Op::Check: simplify_check(id); break;
      case Op::CallIndirect: make_direct(id); break;
      case Op::MemoryCopy:
      case Op::MemoryFill:
        if (body_.integer_constant(body_.operand(id, 2)) == 0) erase(id);
        break;
      default:
        if (body_[id].operand_count > Expression::kMostOperands || !may_fold(id) || refold(id)) number(id);
    }
  }

  // False if the instruction, and the definitions as deep below it as rules look, are as when they were last folded.
  bool may_fold(InstrId id) {
    constexpr u8 kDeepestPattern = 3;
    Instr& instr = body_[id];
    u8 news = 0;
    for (u32 i = 0; i < instr.operand_count; ++i) {
      if (news_.covers(instr.inline_operands[i])) news = std::max(news, news_[instr.inline_operands[i]]);
    }
    const u32 seen = fingerprint(instr);
    if (std::exchange(instr.folded_as, seen) != seen) news = kDeepestPattern;
    if (news > 0 && instr.result) news_[instr.result] = news - 1;
    return news > 0;
  }

  // Returns whether the instruction is still there.
  bool refold(InstrId id) {
    const Expression before = expression_of(body_, body_[id]);
    const u32 first_new = body_.instr_ids().size();
    Expression after = before;
    builder_.move_before(id);
    const ValueId value = fold(builder_, after);
    if (value) {
      body_.replace(body_[id].result, value);
      erase(id);
    } else if (after != before) {
      body_[id].op = after.op;
      body_[id].imm = after.imm;
      body_[id].aux = after.aux;
      body_.set_operands(id, after.spec().operands);
      changed_ |= Changed::Instrs;
    }
    for (const InstrId added : IdRange<InstrId>{first_new, body_.instr_ids().size()}) {
      body_.resolve_operands(added);
      number(added);
      body_.resolve_operands(id);
    }
    return !value;
  }

  void number(InstrId id) {
    const Instr& instr = body_[id];
    if ((op_info(instr.op).effects & ~effects::kPartial) != 0 || instr.result_count != 1 || instr.operand_count == 0)
      return;
    InstrId& equal = table_.slot_for(instr);
    if (equal && dominators_.dominates(body_[equal].block, block_)) {
      body_.replace(instr.result, body_[equal].result);
      erase(id);
    } else {
      equal = id;
    }
  }

  void simplify_check(InstrId id) {
    const ValueId condition = body_.operand(id, 0);
    if (body_.integer_constant(condition) != 1) return learn(condition, true);
    erase(id);
  }

  void simplify_branch(InstrId id) {
    if (context_.keeps_structure) return;
    const ValueId operand = body_.operand(id, 0);
    if (const std::optional<i64> bits = body_.integer_constant(operand)) {
      replace_with_jump(body_, block_, body_.successors(block_)[taken_successor(body_, block_, *bits)]);
      changed_ = Changed::Blocks;
      return;
    }
    const Instr* negation = body_.definition(operand);
    if (body_[id].op != Op::BrCond || negation == nullptr || negation->op != Op::Not) return;
    body_.set_operand(id, 0, negation->inline_operands[0]);
    const BlockId if_true = body_.successors(block_)[0];
    body_.redirect_edge(block_, 0, body_.successors(block_)[1]);
    body_.redirect_edge(block_, 1, if_true);
    changed_ |= Changed::Instrs;
  }

  void make_direct(InstrId id) {
    const Value& pointer = body_[body_.operand(id, 0)];
    if (pointer.kind != ValueKind::FuncAddr) return;
    const FuncId callee(static_cast<u32>(pointer.bits));
    const Module& module = context_.module;
    if (module.signature_of(callee) != module.signatures[SignatureId(body_[id].aux)]) return;
    body_.set_operands(id, context_.scratch.copy(body_.operands(id).subspan(1)));
    body_[id].op = Op::Call;
    body_[id].aux = callee.index;
    changed_ |= Changed::Instrs;
  }

  void erase(InstrId id) {
    body_.erase(id);
    changed_ |= Changed::Instrs;
  }

  PassContext& context_;
  Body& body_;
  Builder builder_;
  const BlockOrder& order_;
  const Dominators& dominators_;
  ValueTable table_;
  SideTable<ValueId, Known> known_;
  SideTable<ValueId, u8> news_;  // how many levels of users may fold anew
  SideTable<BlockId, bool> is_reached_;
  BlockId block_;
  Changed changed_ = Changed::Nothing;
};

}  // namespace

Changed simplify(PassContext& context) { return Simplifier(context).run(); }

}  // namespace nx
