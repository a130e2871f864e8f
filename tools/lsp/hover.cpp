// tools/lsp/hover.cpp: what the name under the cursor is.
#include "frontend/syntax/documentation.h"
#include "ir/op_text.h"
#include "tools/lsp/requests.h"

namespace nx::lsp {
namespace {

std::string code_block(std::string_view code) { return fmt::format("```nx\n{}\n```", code); }

std::string describe_reference(const Analysis& analysis, const front::Reference& reference) {
  using enum front::NodeKind;
  const std::string_view name = analysis.text(reference.use);
  const std::string type = reference.type ? type_name(*analysis.program, reference.type) : "";
  const std::string typed_name = type.empty() || type == name ? std::string(name) : fmt::format("{}: {}", name, type);
  const front::NodeId node = analysis.node_declaring(reference.declaration);
  if (!node) return code_block(typed_name);

  const front::SyntaxTree& tree = analysis.tree(reference.declaration.file);
  const front::NodeKind kind = tree.kind(node);
  const bool is_variable = (kind == Let || kind == Var) && !type.empty();
  const std::string heading =
      is_variable ? (kind == Let ? "let " : "var ") + typed_name : declaration_heading(tree, node);
  const std::string doc = doc_comment(tree, node);
  return code_block(heading) + (doc.empty() ? "" : "\n\n" + doc);
}

}  // namespace

std::string describe_intrinsic(std::string_view name) {
  std::string text;
  for (const Op op : all_ops()) {
    const OpInfo& row = op_info(op);
    if (row.builtin != name) continue;
    text += fmt::format("{}{}\n\n{}\n\nx86_64: {}; riscv64: {}; wasm32: {}; GPU: {}", text.empty() ? "" : "\n\n---\n\n",
                        code_block(std::string(name) + signature_text(row)), row.doc,
                        offer_text(row.support, Arch::X86), offer_text(row.support, Arch::Riscv),
                        offer_text(row.support, Arch::Wasm), offer_text(row.support, Arch::Gpu));
  }
  return text;
}

Json hover(const Request& request) {
  const Analysis& analysis = request.analysis;
  const front::Reference* reference = analysis.reference_at(request.cursor());
  const front::TokenId token = analysis.token_before(request.cursor() + 1);
  if (!token) return nullptr;
  const Span span = reference != nullptr ? reference->use : analysis.tree(analysis.root).token_span(token);
  if (request.cursor() > span.end) return nullptr;
  std::string text = describe_intrinsic(analysis.text(span));
  if (text.empty() && reference != nullptr) text = describe_reference(analysis, *reference);
  if (text.empty()) return nullptr;
  return {{"contents", markdown(text)}, {"range", range_of(analysis.file(), span.begin, span.end)}};
}

}  // namespace nx::lsp
