// opt/saturate/saturate.cpp: looks for a cheaper form of each small integer expression in an innermost loop, by
// equality saturation over the rule table and the target's costs. It finds what folding cannot, where the way there
// first makes things no better: factoring, or multiplying out so that a part becomes invariant.
// Needs: nothing. Keeps valid: the analyses. Cost: bounded for each expression, by nodes and never by time.
#include "opt/analysis/induction.h"
#include "opt/passes.h"
#include "opt/saturate/egraph.h"

namespace nx {
namespace {

bool is_algebraic(const Instr& instr) {
  switch (instr.op) {
    case Op::Add:
    case Op::Sub:
    case Op::Mul:
    case Op::Neg:
    case Op::Shl:
    case Op::And:
    case Op::Or:
    case Op::Xor:
    case Op::Not: return is_integer(instr.type);
    default: return false;
  }
}

class Saturation {
 public:
  explicit Saturation(PassContext& context)
      : context_(context),
        body_(context.body),
        is_taken_(context.scratch, body_.instr_ids().size()),
        tree_(context.scratch),
        inputs_(context.scratch),
        classes_(context.scratch) {}

  Changed run() {
    const LoopForest& loops = context_.loops();
    for (const LoopId id : loops.ids()) {
      if (!loops[id].is_innermost || !is_worth_optimizing(body_, loops[id]) || makes_call(loops.blocks(id))) continue;
      loop_ = id;
      for (const BlockId block : loops.blocks(id)) {
        for (InstrId root = body_[block].last; root; root = body_[root].previous) {
          if (is_taken_.covers(root) && !is_taken_[root] && is_algebraic(body_[root]) && gather_tree(root))
            improve(root);
        }
      }
    }
    return changed_;
  }

 private:
  static constexpr u32 kLargestTree = 8;

  // Beside a call, an operation more or less does not show.
  bool makes_call(std::span<const BlockId> blocks) const {
    for (const BlockId block : blocks) {
      for (const InstrId id : body_.instrs_in(block)) {
        if (body_[id].op == Op::Call && !body_[block].is_cold) return true;
      }
    }
    return false;
  }

  bool is_invariant(ValueId value) const { return !context_.loops().contains(loop_, body_.defining_block(value)); }

  // The operations that only the root needs, each before its operands. Returns whether there is hope of a cheaper
  // form, which takes an input that comes twice or two that do not change.
  bool gather_tree(InstrId root) {
    tree_.clear();
    inputs_.clear();
    tree_.push_back(root);
    u32 invariants = 0;
    bool repeats = false;
    for (u32 i = 0; i < tree_.size(); ++i) {
      is_taken_[tree_[i]] = true;
      body_.resolve_operands(tree_[i]);
      for (const ValueId operand : body_.operands(tree_[i])) {
        const InstrId inner = body_[operand].instr;
        if (is_taken_.covers(inner) && body_[inner].block == body_[root].block && is_algebraic(body_[inner]) &&
            body_[operand].use_count == 1 && tree_.size() < kLargestTree) {
          tree_.push_back(inner);
        } else if (std::find(inputs_.begin(), inputs_.end(), operand) != inputs_.end()) {
          repeats = true;
        } else if (!body_.is_constant(operand)) {
          inputs_.push_back(operand);
          invariants += is_invariant(operand) ? 1 : 0;
        }
      }
    }
    return tree_.size() >= 2 && (repeats || invariants >= 2);
  }

  ValueId add_to_graph(ValueId value) {
    if (body_.is_constant(value)) return graph_->add_constant(body_.type_of(value), body_[value].bits);
    const ValueId* input = std::find(inputs_.begin(), inputs_.end(), value);
    if (input != inputs_.end()) return classes_[input - inputs_.begin()];
    Expression expression = expression_of(body_, *body_.definition(value));
    for (u32 i = 0; i < expression.operand_count; ++i) expression.operands[i] = add_to_graph(expression.operands[i]);
    return graph_->add_node(expression);
  }

  void improve(InstrId root) {
    if (!graph_)
      graph_.emplace(context_.module, costs_of(context_.module.target_of(body_.function())), context_.scratch);
    graph_->clear(body_.function());
    classes_.clear();
    for (const ValueId input : inputs_)
      classes_.push_back(graph_->add_input(body_.type_of(input), is_invariant(input)));
    const ValueId value = add_to_graph(body_[root].result);
    const u32 cost = graph_->cost_of(value);
    graph_->saturate();
    if (graph_->cost_of(value) >= cost) return;
    Builder builder = context_.builder();
    builder.move_before(root);
    const ValueId cheaper = graph_->extract(value, builder, inputs_.items());
    body_.replace(body_[root].result, cheaper);
    changed_ = Changed::Instrs;
  }

  PassContext& context_;
  Body& body_;
  SideTable<InstrId, bool> is_taken_;
  ArenaVector<InstrId> tree_;
  ArenaVector<ValueId> inputs_;
  ArenaVector<ValueId> classes_;  // of the inputs
  std::optional<EGraph> graph_;
  LoopId loop_;
  Changed changed_ = Changed::Nothing;
};

}  // namespace

Changed saturate(PassContext& context) { return Saturation(context).run(); }

}  // namespace nx
