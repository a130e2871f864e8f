// tools/lsp/completion.cpp: help with what is being typed: names, and the parameters of a call.
#include <set>

#include "frontend/syntax/documentation.h"
#include "ir/op_text.h"
#include "tools/lsp/requests.h"
#include "tools/lsp/scope.h"

namespace nx::lsp {
namespace {

using front::NodeKind;
using front::TokenId;
using front::TokenKind;

// The protocol's numbers.
constexpr int kFunctionItem = 3, kFieldItem = 5, kVariableItem = 6, kModuleItem = 9, kEnumItem = 13, kKeywordItem = 14,
              kVariantItem = 20, kConstantItem = 21, kStructItem = 22;

int item_kind(NodeKind kind) {
  switch (kind) {
    case NodeKind::Function: return kFunctionItem;
    case NodeKind::Field: return kFieldItem;
    case NodeKind::Enum: return kEnumItem;
    case NodeKind::Variant: return kVariantItem;
    case NodeKind::Const: return kConstantItem;
    case NodeKind::Alias:
    case NodeKind::Struct: return kStructItem;
    default: return kVariableItem;
  }
}

// The document without the statement at the cursor, so that the rest of its function parses. Offsets stay the same.
std::string without_statement(const SourceFile& file, u32 cursor) {
  std::string text(file.text());
  const size_t begin = cursor == 0 ? 0 : text.find_last_of("{};\r\n", cursor - 1) + 1;
  const size_t end = std::min(text.find_first_of("{}\r\n", cursor), text.size());
  return text.replace(begin, end - begin, end - begin, ' ');
}

template <typename Answer>
Json with_scope(const Request& request, const Answer& answer) {
  const Analysis& typed = request.analysis;
  if (!typed.diagnostics.has_errors()) return answer(Scope(typed, typed, request.cursor()));
  const std::string text = without_statement(typed.file(), request.cursor());
  return answer(Scope(typed, *request.workspace.analyze(typed.file().path(), &text), request.cursor()));
}

Json completion_item(const Analysis& analysis, const Candidate& candidate) {
  Json item{{"label", candidate.name}, {"kind", candidate.module ? kModuleItem : kVariableItem}};
  if (candidate.type) item["detail"] = type_name(*analysis.program, candidate.type);
  const front::NodeId node = analysis.node_declaring(candidate.declaration);
  if (!node) return item;
  const front::SyntaxTree& tree = analysis.tree(candidate.declaration.file);
  item["kind"] = item_kind(tree.kind(node));
  if (item["kind"] != kVariableItem) item["detail"] = declaration_heading(tree, node);
  if (const std::string doc = doc_comment(tree, node); !doc.empty()) item["documentation"] = markdown(doc);
  return item;
}

void add_keywords_and_intrinsics(Json& items, std::set<std::string_view>& seen) {
  for (u32 kind = 0; kind < front::kKeywordCount; ++kind) {
    items.push_back({{"label", spelling(static_cast<TokenKind>(kind))}, {"kind", kKeywordItem}});
  }
  for (const Op op : all_ops()) {
    const OpInfo& row = op_info(op);
    if (row.builtin.empty() || !seen.insert(row.builtin).second) continue;
    items.push_back(
        {{"label", row.builtin}, {"kind", kFunctionItem}, {"detail", signature_text(row)}, {"documentation", row.doc}});
  }
}

Json intrinsic_signatures(std::string_view name) {
  Json signatures = Json::array();
  for (const Op op : all_ops()) {
    const OpInfo& row = op_info(op);
    if (row.builtin == name)
      signatures.push_back({{"label", std::string(name) + signature_text(row)}, {"documentation", row.doc}});
  }
  return signatures;
}

Json declared_signatures(const Analysis& analysis, const Candidate& callee, bool has_receiver) {
  const front::NodeId node = analysis.node_declaring(callee.declaration);
  if (!node) return Json::array();
  const front::SyntaxTree& tree = analysis.tree(callee.declaration.file);
  Json parameters = Json::array();
  if (tree.kind(node) == NodeKind::Function) {
    for (const front::NodeId parameter : tree.function_parts(node).parameters) {
      if (!has_receiver || tree.text(parameter) != "self")
        parameters.push_back({{"label", declaration_heading(tree, parameter)}});
    }
  }
  return Json::array({{{"label", declaration_heading(tree, node)},
                       {"documentation", markdown(doc_comment(tree, node))},
                       {"parameters", parameters}}});
}

u32 count_commas(const front::SyntaxTree& tree, TokenId opener, TokenId last) {
  u32 depth = 0;
  u32 commas = 0;
  for (const TokenId token : IdRange<TokenId>{opener.index + 1, last.index + 1}) {
    const TokenKind kind = tree.tokens[token].kind;
    depth = depth + is_opening_bracket(kind) - is_closing_bracket(kind);
    commas += depth == 0 && kind == TokenKind::Comma;
  }
  return commas;
}

}  // namespace

Json complete(const Request& request) {
  const front::SyntaxTree& tree = request.analysis.tree(request.analysis.root);
  TokenId before = request.analysis.token_before(request.cursor());
  const bool is_in_word =
      before && tree.tokens[before].kind <= TokenKind::Name && tree.token_span(before).end >= request.cursor();
  if (is_in_word) before = previous_token(before);
  const bool follows_dot = before && tree.tokens[before].kind == TokenKind::Dot;
  return with_scope(request, [&](const Scope& scope) {
    Json items = Json::array();
    std::set<std::string_view> seen;
    for (const Candidate& candidate : follows_dot ? scope.members_after(previous_token(before)) : scope.names()) {
      if (seen.insert(candidate.name).second) items.push_back(completion_item(scope.known(), candidate));
    }
    if (!follows_dot) add_keywords_and_intrinsics(items, seen);
    return items;
  });
}

Json signature_help(const Request& request) {
  const front::SyntaxTree& tree = request.analysis.tree(request.analysis.root);
  const TokenId last = request.analysis.token_before(request.cursor());
  return with_scope(request, [&](const Scope& scope) -> Json {
    const bool ends_group = last && is_closing_bracket(tree.tokens[last].kind);
    const TokenId opener = scope.opener_before(ends_group ? previous_token(scope.opener_before(last)) : last);
    const TokenId name = previous_token(opener);
    if (!name || tree.tokens[opener].kind != TokenKind::LeftParen) return nullptr;

    Json signatures = intrinsic_signatures(tree.text(tree.token_span(name)));
    if (signatures.empty()) {
      const TokenId dot = previous_token(name);
      const bool has_receiver =
          dot && tree.tokens[dot].kind == TokenKind::Dot && !scope.meaning_of(previous_token(dot)).record;
      signatures = declared_signatures(scope.known(), scope.meaning_of(name), has_receiver);
    }
    if (signatures.empty()) return nullptr;
    return {{"signatures", signatures}, {"activeSignature", 0}, {"activeParameter", count_commas(tree, opener, last)}};
  });
}

}  // namespace nx::lsp
