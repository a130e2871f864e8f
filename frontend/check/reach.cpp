#include "frontend/check/reach.h"

namespace nx::front {

Span span_of(const Instance& instance, NodeId node) {
  const SyntaxTree& tree = *instance.tree;
  return tree.token_span(tree[tree.kind(node) == NodeKind::Call ? tree.called_name(node) : node].token);
}

Reach reach_from(const Program& program, std::span<const InstanceId> roots) {
  Reach reach;
  reach.links.resize(program.instances.size());
  const auto add = [&reach](InstanceId id, InstanceId caller, NodeId call) {
    if (reach.links[id].is_reached) return;
    reach.links[id] = {true, caller, call};
    reach.order.push_back(id);
  };
  for (const InstanceId root : roots) add(root, {}, {});
  for (size_t next = 0; next < reach.order.size(); ++next) {
    const InstanceId caller = reach.order[next];
    for_each_node(program.instances[caller], [&](NodeId node, const NodeFacts& facts) {
      if (is_call(facts)) add(facts.instance(), caller, node);
    });
  }
  return reach;
}

void add_chain(Diagnostic& diagnostic, const Program& program, const Reach& reach, InstanceId id) {
  constexpr size_t kMostChainNotes = 8;
  for (size_t count = 0; reach.links[id].caller; id = reach.links[id].caller) {
    const Reach::Link& link = reach.links[id];
    const Instance& caller = program.instances[link.caller];
    if (++count >= kMostChainNotes && reach.links[link.caller].caller) continue;
    diagnostic.with_note(span_of(caller, link.call),
                         fmt::format("{}`{}` calls `{}` here", caller.is_kernel() ? "the kernel " : "", caller.name,
                                     program.instances[id].name));
  }
}

}  // namespace nx::front
