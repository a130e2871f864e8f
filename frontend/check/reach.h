// frontend/check/reach.h: who calls whom, read from the facts of checked bodies.
#pragma once

#include "frontend/check/program.h"
#include "support/diagnostics.h"

namespace nx::front {

inline bool is_call(const NodeFacts& facts) {
  return facts.meaning == Meaning::CallFunction || facts.meaning == Meaning::CallMethod;
}

// Calls `visit` for each node of a body, in the order of the source.
template <typename Visit>
void for_each_node(const Instance& instance, Visit visit) {
  if (instance.body.nodes.empty()) return;
  for (const NodeId node : instance.tree->subtree(instance.block)) visit(node, instance.body[node]);
}

// Of the node's own token, or of the name that it calls.
Span span_of(const Instance& instance, NodeId node);

// What some roots reach, and for each function the call through which it was first reached.
struct Reach {
  struct Link {
    bool is_reached = false;
    InstanceId caller;
    NodeId call;
  };
  std::vector<InstanceId> order;
  Pool<InstanceId, Link> links;
};

Reach reach_from(const Program& program, std::span<const InstanceId> roots);
// Notes the calls that lead from a root to `id`. Of a long chain, the middle is left out.
void add_chain(Diagnostic& diagnostic, const Program& program, const Reach& reach, InstanceId id);

}  // namespace nx::front
