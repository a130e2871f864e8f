// driver/call_graph.h: the order in which functions are compiled: callees first.
#pragma once

#include "ir/module.h"

namespace nx {

// Functions that reach one another. One thread compiles them, in this order.
struct Component {
  std::vector<FuncId> functions;  // may be empty: a global links whoever names it to the functions that it holds
  std::vector<u32> callers;       // the components that wait for this one
  u32 callee_count = 0;
};

// Tarjan's strongly connected components over functions and globals, found without recursion.
class CallGraph {
 public:
  explicit CallGraph(const Module& module);

  // What `roots` reach and no earlier call has given, callees first. Extern functions are left out.
  std::vector<Component> new_components(std::span<const FuncId> roots);

 private:
  static constexpr u32 kUnset = ~u32{0};

  struct Node {
    u32 number = kUnset;  // in the order of discovery
    u32 lowest = kUnset;  // the lowest number that it reaches among the open nodes
    u32 component = kUnset;
    u32 next_edge = 0;
  };

  u32 edge_count(u32 node) const;
  u32 edge(u32 node, u32 position) const;
  void search_from(u32 root, std::vector<Component>& components);
  void close_component(u32 head, std::vector<Component>& components);

  const Module& module_;
  std::vector<Node> nodes_;  // the functions, then the globals
  std::vector<u32> open_;
  u32 discovered_ = 0;
  u32 earlier_components_ = 0;
};

}  // namespace nx
