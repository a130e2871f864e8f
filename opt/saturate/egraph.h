// opt/saturate/egraph.h: all the ways to compute one expression that the rule table shows, up to a fixed number.
#pragma once

#include "ir/rules/match.h"
#include "ir/target/costs.h"
#include "support/arena.h"

namespace nx {

// A node is an instruction of a scratch body, and a class is the value that its members' results resolve to. So the
// rules match, compute and build here exactly as they do in a function.
class EGraph {
 public:
  EGraph(const Module& module, const Costs& costs, Arena& arena);

  void clear(FuncId function);
  // These three give a class.
  ValueId add_input(TypeId type, bool is_invariant);
  ValueId add_constant(TypeId type, u64 bits) { return body_.constant(type, bits); }
  ValueId add_node(const Expression& expression);

  // Of one iteration of the loop, in the cheapest form known. What is invariant costs nothing.
  u32 cost_of(ValueId value);
  void saturate();
  // Writes that form, after `cost_of`. `inputs` are in the order in which they were added.
  ValueId extract(ValueId value, Builder& builder, std::span<const ValueId> inputs) const;

 private:
  static constexpr u32 kMostNodes = 24;
  static constexpr u32 kMostValues = 256;
  static constexpr u32 kUnpriced = ~u32{0};

  struct Choice {
    InstrId node;  // none for an input or constant
    u32 cost = kUnpriced;
    bool is_invariant = false;
  };
  // The parts of a pattern that are yet to be matched.
  struct Pending {
    TermId term;
    ValueId value;
    const Pending* next = nullptr;
  };

  bool is_full() const { return nodes_.size() >= kMostNodes || body_.value_ids().size() >= kMostValues; }
  u64 candidate_rules(const Instr& node) const;
  void match_node(const Rule& rule, const RuleMatch& match, TermId term, InstrId node, const Pending* rest);
  void match_pending(const Rule& rule, RuleMatch match, const Pending* pending);
  void apply(const Rule& rule, const RuleMatch& match);
  void intern(InstrId id);
  void merge(ValueId a, ValueId b);
  u32 node_cost(const Instr& node) const;

  Body body_;
  Builder builder_;
  const RuleTable& rules_;
  Costs costs_;
  Arena& arena_;
  ArenaVector<InstrId> nodes_;
  ArenaVector<bool> invariant_inputs_;
  SideTable<ValueId, Choice> choices_;
  InstrId root_;  // of the match in progress
};

}  // namespace nx
