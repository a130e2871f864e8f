#include "frontend/syntax/tree.h"

#include <algorithm>

#include "support/prefetch.h"

namespace nx::front {
namespace {

bool starts_with_child(NodeKind kind) {
  using enum NodeKind;
  return kind == Binary || kind == Cast || kind == Call || kind == Index || kind == Slice || kind == Member ||
         kind == Generic || kind == Try || kind == StructLiteral || kind == Range || kind == Assign ||
         kind == LetElse || kind == Arm;
}

}  // namespace

IdRange<NodeId> SyntaxTree::subtree(NodeId node) const {
  NodeId first = node;
  while (true) {
    const std::span<const NodeId> below = children(first);
    // An absent child has the largest id.
    const auto earliest = std::min_element(below.begin(), below.end());
    if (earliest == below.end() || !*earliest) return {first.index, node.index + 1};
    first = *earliest;
  }
}

void SyntaxTree::prefetch(IdRange<NodeId> range) const {
  const NodeId first(range.first);
  const Node& last = nodes[NodeId(range.last - 1)];
  nx::prefetch(std::span(&nodes[first], range.size()));
  nx::prefetch(std::span(child_ids).first(last.children_end).subspan(children_begin(first)));
  nx::prefetch(std::span(&tokens[std::min(nodes[first].token, last.last_token)], &tokens[last.last_token]));
}

FunctionParts SyntaxTree::function_parts(NodeId function) const {
  const std::span<const NodeId> parts = children(function);
  return {items(parts[0]), items(parts[1]), items(parts[2]), parts[3], parts[4]};
}

RecordParts SyntaxTree::record_parts(NodeId record) const {
  const std::span<const NodeId> parts = children(record);
  return {items(parts[0]), items(parts[1]), parts[2], items(parts[3])};
}

ArmParts SyntaxTree::arm_parts(NodeId arm) const {
  const std::span<const NodeId> parts = children(arm);
  const bool has_guard = (nodes[arm].flags & kHasGuard) != 0;
  return {parts.first(parts.size() - (has_guard ? 2 : 1)), has_guard ? parts[parts.size() - 2] : NodeId(),
          parts.back()};
}

NodeId SyntaxTree::arm_value(NodeId arm) const {
  const NodeId body = children(arm).back();
  const bool is_wrapped = kind(body) == NodeKind::Block && children(body).size() == 1;
  return is_wrapped && is_expression(kind(child(body, 0))) ? child(body, 0) : body;
}

std::vector<NodeId> SyntaxTree::branch_values(NodeId node) const {
  const std::span<const NodeId> parts = children(node);
  const bool is_match = kind(node) == NodeKind::MatchValue;
  std::vector<NodeId> values;
  for (size_t at = 1; at < parts.size(); at += is_match ? 1 : 2)
    values.push_back(is_match ? arm_value(parts[at]) : parts[at]);
  if (!is_match) values.push_back(parts.back());
  return values;
}

Span SyntaxTree::token_span(TokenId token) const {
  const Token& found = tokens[token];
  const size_t size = found.kind == TokenKind::Name ? (*names)[NameId(found.value)].size() : found.value;
  return {file->id(), found.offset, found.offset + static_cast<u32>(size)};
}

Span SyntaxTree::span(NodeId node) const {
  NodeId first = node;
  while (starts_with_child(kind(first))) first = child(first, 0);
  const u32 begin = offset(first);
  return {file->id(), begin, std::max(begin, token_span(nodes[node].last_token).end)};
}

}  // namespace nx::front
