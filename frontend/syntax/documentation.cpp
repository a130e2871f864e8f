#include "frontend/syntax/documentation.h"

#include <algorithm>

namespace nx::front {
namespace {

constexpr size_t kLongestHeading = 200;

// With `func`, `export` and the like, which stand before the name.
TokenId first_keyword_of(const SyntaxTree& tree, NodeId declaration) {
  using enum TokenKind;
  const NodeKind node = tree.kind(declaration);
  TokenId first = tree[declaration].token;
  if (node == NodeKind::Alias) return TokenId(first.index - 1);
  if (node == NodeKind::Field || node == NodeKind::Variant || node == NodeKind::Parameter) return first;
  for (; first.index > 0; first = TokenId(first.index - 1)) {
    const TokenKind kind = tree.tokens[TokenId(first.index - 1)].kind;
    if (kind != Func && kind != Struct && kind != Enum && kind != Const && kind != Var && kind != Let &&
        kind != Export && kind != Extern) {
      break;
    }
  }
  return first;
}

TokenId first_token_of(const SyntaxTree& tree, NodeId declaration) {
  for (const NodeId part : tree.children(declaration)) {
    const bool is_list = part && tree.kind(part) == NodeKind::List;
    if (is_list && tree[part].op == TokenKind::At) return tree[part].token;
  }
  return first_keyword_of(tree, declaration);
}

std::string_view comment_text(const SyntaxTree& tree, Range comment) {
  return tree.file->text().substr(comment.offset, comment.size);
}

std::string join_comments(const SyntaxTree& tree, std::span<const Range> comments) {
  std::string text;
  for (const Range& comment : comments) {
    std::string_view line = comment_text(tree, comment);
    line.remove_prefix(line.starts_with("///") ? 3 : 2);
    if (line.starts_with(' ')) line.remove_prefix(1);
    text.append(&comment == comments.data() ? "" : "\n").append(line);
  }
  return text;
}

// The last token that the heading shows.
TokenId heading_end(const SyntaxTree& tree, NodeId declaration) {
  const NodeKind kind = tree.kind(declaration);
  const bool has_body = kind == NodeKind::Function || kind == NodeKind::Struct || kind == NodeKind::Enum;
  const NodeId body = has_body ? tree.children(declaration).back() : NodeId();
  return body ? TokenId(tree[body].token.index - 1) : tree[declaration].last_token;
}

}  // namespace

std::string doc_comment(const SyntaxTree& tree, NodeId declaration) {
  const TokenId first = first_token_of(tree, declaration);
  const u32 earliest = first.index == 0 ? 0 : tree.token_span(TokenId(first.index - 1)).end;
  const auto last = std::ranges::lower_bound(tree.comments, tree.tokens[first].offset, {}, &Range::offset);
  auto begin = last;
  while (begin != tree.comments.begin() && begin[-1].offset >= earliest &&
         comment_text(tree, begin[-1]).starts_with("///")) {
    --begin;
  }
  return join_comments(tree, {begin, last});
}

std::string file_comment(const SyntaxTree& tree) {
  const auto begin = std::ranges::find_if(
      tree.comments, [&](Range comment) { return !comment_text(tree, comment).starts_with("#!"); });
  const auto end = std::find_if(begin, tree.comments.end(), [&](Range comment) {
    const std::string_view text = comment_text(tree, comment);
    return comment.offset > tree.tokens[TokenId(0)].offset || !text.starts_with("//") || text.starts_with("///");
  });
  return join_comments(tree, {begin, end});
}

std::string declaration_heading(const SyntaxTree& tree, NodeId declaration) {
  const TokenId first = first_keyword_of(tree, declaration);
  std::string text;
  for (const TokenId token : IdRange<TokenId>{first.index, heading_end(tree, declaration).index + 1}) {
    if (text.size() > kLongestHeading) return text + " ...";
    const Span span = tree.token_span(token);
    const bool hugs_bracket = text.ends_with('(') || is_closing_bracket(tree.tokens[token].kind);
    if (token != first && !hugs_bracket && tree.token_span(TokenId(token.index - 1)).end != span.begin) text += ' ';
    text += tree.text(span);
  }
  return text;
}

}  // namespace nx::front
