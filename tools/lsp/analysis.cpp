#include "tools/lsp/analysis.h"

#include <algorithm>

namespace nx::lsp {

const front::Reference* Analysis::reference_at(u32 offset) const {
  const auto found = std::ranges::find_if(index.references, [&](const front::Reference& reference) {
    return reference.use.file == root && reference.use.begin <= offset && offset <= reference.use.end;
  });
  return found == index.references.end() ? nullptr : &*found;
}

front::TokenId Analysis::token_before(u32 offset) const {
  const auto& tokens = tree(root).tokens;
  const auto next = std::partition_point(tokens.begin(), tokens.end() - 1,
                                         [&](const front::Token& token) { return token.offset < offset; });
  return next == tokens.begin() ? front::TokenId() : front::TokenId(static_cast<u32>(next - tokens.begin() - 1));
}

front::NodeId Analysis::node_declaring(Span declaration) const {
  using enum front::NodeKind;
  if (!declaration.file) return {};
  const front::SyntaxTree& syntax = tree(declaration.file);
  for (const front::NodeId node : IdRange<front::NodeId>{1, syntax.nodes.size()}) {
    const front::NodeKind kind = syntax.kind(node);
    const bool declares = kind == Function || kind == Struct || kind == Enum || kind == Alias || kind == Const ||
                          kind == Var || kind == Let || kind == Field || kind == Variant || kind == Parameter;
    if (declares && syntax.offset(node) == declaration.begin) return node;
  }
  return {};
}

}  // namespace nx::lsp
