#include "driver/call_graph.h"

#include <algorithm>

namespace nx {

CallGraph::CallGraph(const Module& module) : module_(module), nodes_(module.functions.size() + module.globals.size()) {}

u32 CallGraph::edge_count(u32 node) const {
  const u32 function_count = module_.functions.size();
  if (node >= function_count) return module_.globals[GlobalId(node - function_count)].addresses.size;
  const Function& function = module_.functions[FuncId(node)];
  return function.functions.size + function.globals.size;
}

u32 CallGraph::edge(u32 node, u32 position) const {
  const u32 function_count = module_.functions.size();
  if (node >= function_count) {
    const DataAddress& address = module_.addresses_in(GlobalId(node - function_count))[position];
    return address.function ? address.function.index : function_count + address.global.index;
  }
  const std::span<const FuncId> callees = module_.functions_named_by(FuncId(node));
  if (position < callees.size()) return callees[position].index;
  return function_count + module_.globals_named_by(FuncId(node))[position - callees.size()].index;
}

std::vector<Component> CallGraph::new_components(std::span<const FuncId> roots) {
  std::vector<Component> components;
  for (const FuncId root : roots) {
    if (nodes_[root.index].number == kUnset) search_from(root.index, components);
  }
  earlier_components_ += static_cast<u32>(components.size());
  return components;
}

void CallGraph::search_from(u32 root, std::vector<Component>& components) {
  std::vector<u32> path{root};
  while (!path.empty()) {
    const u32 index = path.back();
    Node& node = nodes_[index];
    if (node.number == kUnset) {
      node.number = node.lowest = discovered_++;
      open_.push_back(index);
    }
    if (node.next_edge == edge_count(index)) {
      if (node.lowest == node.number) close_component(index, components);
      path.pop_back();
      continue;
    }
    // An edge to a new node is looked at twice: once to go down it, and once on the way back.
    const u32 target = edge(index, node.next_edge);
    if (nodes_[target].number == kUnset) {
      path.push_back(target);
      continue;
    }
    if (nodes_[target].component == kUnset) node.lowest = std::min(node.lowest, nodes_[target].lowest);
    ++node.next_edge;
  }
}

void CallGraph::close_component(u32 head, std::vector<Component>& components) {
  const u32 position = static_cast<u32>(components.size());
  components.emplace_back();
  while (nodes_[head].component == kUnset) {
    const u32 member = open_.back();
    open_.pop_back();
    nodes_[member].component = earlier_components_ + position;
    if (member < module_.functions.size() && module_.functions[FuncId(member)].linkage != Linkage::Extern) {
      components[position].functions.emplace_back(member);
    }
    for (u32 i = 0; i < edge_count(member); ++i) {
      const u32 callee = nodes_[edge(member, i)].component;
      if (callee < earlier_components_ || callee >= earlier_components_ + position) continue;
      components[callee - earlier_components_].callers.push_back(position);
      ++components[position].callee_count;
    }
  }
}

}  // namespace nx
