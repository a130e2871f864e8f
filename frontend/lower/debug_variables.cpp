// frontend/lower/debug_variables.cpp: gives each local a stack slot of its own, where a debugger can read and set it.
#include "frontend/lower/body_lowerer.h"

namespace nx::front::lowering {
namespace {

// The loop, branch or arm that declares a name. Children come before their parents, so it is among the later nodes.
NodeId construct_around(const SyntaxTree& tree, NodeId name) {
  using enum NodeKind;
  for (NodeId node = name;; node = NodeId(node.index + 1)) {
    const NodeKind kind = tree.kind(node);
    const bool is_scope = kind == Block || kind == Arm || kind == ForRange || kind == ForEach || kind == If ||
                          kind == IfValue || kind == While || kind == Function || kind == File;
    if (is_scope && tree.span(node).begin <= tree.offset(name)) return node;
  }
}

}  // namespace

void BodyLowerer::show_to_debugger(LocalId id) {
  const Local& local = instance_->body[id];
  const u32 size = types_[local.type].size;
  if (!lowered_.shows_variables || size == 0) return;
  Place& place = locals_[id];
  const Instr* origin = place.is_in_memory() ? body().definition(place.address.pointer) : nullptr;
  if (origin == nullptr || origin->op != Op::Alloca || place.address.offset != 0) {
    const Place slot = temporary(local.type);
    write(slot, read(place));
    place = slot;
    place.is_stable = !local.is_mutable;
  }

  const NodeKind kind = tree().kind(local.declaration);
  const NodeId scope =
      kind == NodeKind::Let || kind == NodeKind::Var ? block_ : construct_around(tree(), local.declaration);
  const SourceFile& file = *tree().file;
  body().variables.push_back({.name = program_.names[local.name],
                              .type = lowered_.variable_types[local.type],
                              .slot = place.address.pointer,
                              .declared = file.locate(tree().offset(local.declaration)),
                              .scope_end = file.locate(tree().span(scope).end),
                              .is_parameter = kind == NodeKind::Parameter});
}

}  // namespace nx::front::lowering
