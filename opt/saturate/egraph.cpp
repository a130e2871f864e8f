// opt/saturate/egraph.cpp: applies every rule to every node, in the order of their making, until the graph is full.
// After Tate et al., "Equality Saturation", and Willsey et al., "egg". It is small enough to search without an index.
#include "opt/saturate/egraph.h"

#include <bit>

#include "ir/op_info.h"

namespace nx {

EGraph::EGraph(const Module& module, const Costs& costs, Arena& arena)
    : builder_(module, body_),
      rules_(saturation_table()),
      costs_(costs),
      arena_(arena),
      nodes_(arena),
      invariant_inputs_(arena) {
  builder_.set_folding(true);
}

void EGraph::clear(FuncId function) {
  body_.reset(function);
  builder_.move_to_end(kEntryBlock);
  nodes_.clear();
  invariant_inputs_.clear();
}

ValueId EGraph::add_input(TypeId type, bool is_invariant) {
  invariant_inputs_.push_back(is_invariant);
  return body_.add_param(kEntryBlock, type);
}

ValueId EGraph::add_node(const Expression& expression) {
  const InstrId id = builder_.insert(expression.spec());
  intern(id);
  return body_.resolve(body_[id].result);
}

void EGraph::intern(InstrId id) {
  const Expression added = expression_of(body_, body_[id]);
  Expression commuted = added;
  if (op_info(added.op).laws.commutative) std::swap(commuted.operands[0], commuted.operands[1]);
  for (const InstrId node : nodes_) {
    if (body_[node].op != added.op) continue;
    const Expression known = expression_of(body_, body_[node]);
    if (known == added || known == commuted) return merge(body_[node].result, body_[id].result);
  }
  nodes_.push_back(id);
}

// A constant stands for its class, then an input, then the oldest node; so definitions never lead in a circle.
void EGraph::merge(ValueId a, ValueId b) {
  a = body_.resolve(a);
  b = body_.resolve(b);
  const auto rank = [&](ValueId value) {
    return std::pair(body_.is_constant(value) ? 0 : body_[value].instr ? 2 : 1, value.index);
  };
  if (rank(b) < rank(a)) std::swap(a, b);
  body_.replace(b, a);
}

// One bit for each rule that some members of the operands' classes may fit.
u64 EGraph::candidate_rules(const Instr& node) const {
  std::array<u64, 2> by_operand{0, node.operand_count > 1 ? 0 : ~u64{0}};
  for (u32 i = 0; i < std::min(node.operand_count, 2U); ++i) {
    const ValueId operand = body_.resolve(node.inline_operands[i]);
    by_operand[i] = rules_.candidates(node.op, i, body_.is_constant(operand) ? kConstantShape : kOtherShape);
    if (!body_[operand].instr) continue;
    for (const InstrId member : nodes_) {
      if (body_.resolve(body_[member].result) == operand)
        by_operand[i] |= rules_.candidates(node.op, i, body_[member].op);
    }
  }
  return by_operand[0] & by_operand[1];
}

void EGraph::saturate() {
  for (u32 i = 0; i < nodes_.size() && !is_full(); ++i) {
    root_ = nodes_[i];
    const std::span<const Rule> rules = rules_.rules_for(body_[root_].op);
    for (u64 candidates = candidate_rules(body_[root_]); candidates != 0 && !is_full(); candidates &= candidates - 1) {
      const Rule& rule = rules[std::countr_zero(candidates)];
      match_node(rule, RuleMatch(rules_, body_, body_[root_].type), rule.pattern, root_, nullptr);
    }
  }
}

// Recursion follows the rule's terms.
void EGraph::match_node(const Rule& rule, const RuleMatch& match, TermId term, InstrId node, const Pending* rest) {
  std::array<Pending, Expression::kMostOperands> operands;
  for (u32 i = 0; i < rules_[term].operand_count; ++i) {
    operands[i] = {rules_[term].operands[i], body_.resolve(body_.operand(node, i)), rest};
    rest = &operands[i];
  }
  match_pending(rule, match, rest);
}

void EGraph::match_pending(const Rule& rule, RuleMatch match, const Pending* pending) {
  for (; pending != nullptr && rules_[pending->term].kind != TermKind::Operation; pending = pending->next) {
    if (!match.bind(rules_[pending->term], pending->value)) return;
  }
  if (pending == nullptr) return apply(rule, match);
  if (!body_[pending->value].instr) return;
  for (u32 i = 0, count = nodes_.size(); i < count; ++i) {
    const Instr& node = body_[nodes_[i]];
    if (node.op == rules_[pending->term].op && body_.resolve(node.result) == pending->value) {
      match_node(rule, match, pending->term, nodes_[i], pending->next);
    }
  }
}

void EGraph::apply(const Rule& rule, const RuleMatch& match) {
  if (is_full() || !match.condition_holds(rule)) return;
  const u32 first_new = body_.instr_ids().size();
  const ValueId equal = match.build(rule.replacement, body_[root_].type, builder_);
  for (const InstrId id : IdRange<InstrId>{first_new, body_.instr_ids().size()}) intern(id);
  merge(body_[root_].result, equal);
}

u32 EGraph::node_cost(const Instr& node) const {
  u32 cost = costs_.of(node.op);
  for (const ValueId operand : body_.operands(node)) {
    const Choice& choice = choices_[body_.resolve(operand)];
    if (choice.cost == kUnpriced) return kUnpriced;
    const bool is_absorbed = costs_.has_and_not && node.op == Op::And && choice.node &&
                             body_[choice.node].op == Op::Not && cost == costs_.of(Op::And);
    cost += choice.cost - (is_absorbed && !choice.is_invariant ? 1 : 0);
  }
  return cost;
}

u32 EGraph::cost_of(ValueId value) {
  choices_ = {arena_, body_.value_ids().size()};
  for (const ValueId id : body_.value_ids()) {
    if (!body_[id].instr) choices_[id] = {{}, 0, body_.is_constant(id) || invariant_inputs_[body_[id].position]};
  }
  for (bool changed = true; changed;) {
    changed = false;
    for (const InstrId id : nodes_) {
      const std::span<const ValueId> operands = body_.operands(id);
      const bool is_invariant = std::all_of(operands.begin(), operands.end(), [&](ValueId operand) {
        return choices_[body_.resolve(operand)].is_invariant;
      });
      const u32 cost = is_invariant ? 0 : node_cost(body_[id]);
      Choice& choice = choices_[body_.resolve(body_[id].result)];
      if (cost >= choice.cost) continue;
      choice = {id, cost, is_invariant};
      changed = true;
    }
  }
  return choices_[body_.resolve(value)].cost;
}

// A choice is only ever replaced by a cheaper one, so none leads back to itself.
ValueId EGraph::extract(ValueId value, Builder& builder, std::span<const ValueId> inputs) const {
  value = body_.resolve(value);
  if (body_.is_constant(value)) return builder.body().import_constant(body_, value);
  if (!choices_[value].node) return inputs[body_[value].position];
  Expression expression = expression_of(body_, body_[choices_[value].node]);
  for (u32 i = 0; i < expression.operand_count; ++i)
    expression.operands[i] = extract(expression.operands[i], builder, inputs);
  return builder.emit(expression.spec());
}

}  // namespace nx
