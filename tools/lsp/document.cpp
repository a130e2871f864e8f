// tools/lsp/document.cpp: what concerns a document as a whole: its diagnostics, its outline and its formatting.
#include "frontend/format/format.h"
#include "frontend/syntax/documentation.h"
#include "tools/lsp/requests.h"

namespace nx::lsp {
namespace {

using front::NodeId;
using front::NodeKind;

// The protocol's numbers; 0 for what is no symbol.
int symbol_kind(NodeKind kind, bool is_member) {
  switch (kind) {
    case NodeKind::Function: return is_member ? 6 : 12;
    case NodeKind::Test: return 12;
    case NodeKind::Field: return 8;
    case NodeKind::Enum: return 10;
    case NodeKind::Var: return 13;
    case NodeKind::Const: return 14;
    case NodeKind::Variant: return 22;
    case NodeKind::Struct: return 23;
    case NodeKind::Alias: return 26;
    default: return 0;
  }
}

void add_symbols(Json& symbols, const front::SyntaxTree& tree, std::span<const NodeId> nodes, bool are_members) {
  for (const NodeId node : nodes) {
    const NodeKind kind = node ? tree.kind(node) : NodeKind::Error;
    if (kind == NodeKind::When || kind == NodeKind::Block) add_symbols(symbols, tree, tree.children(node), false);
    if (symbol_kind(kind, are_members) == 0) continue;
    const Span whole = tree.span(node);
    const Span name = tree.token_span(tree[kind == NodeKind::Test ? tree.child(node, 0) : node].token);
    Json symbol{{"name", tree.text(name)},
                {"detail", kind == NodeKind::Test ? "test" : declaration_heading(tree, node)},
                {"kind", symbol_kind(kind, are_members)},
                {"range", range_of(*tree.file, whole.begin, whole.end)},
                {"selectionRange", range_of(*tree.file, name.begin, name.end)}};
    if (kind == NodeKind::Struct || kind == NodeKind::Enum) {
      add_symbols(symbol["children"] = Json::array(), tree, tree.record_parts(node).members, true);
    }
    symbols.push_back(std::move(symbol));
  }
}

// What is wrong in another file shows where this one has a part in it, or else at the top.
Span place_in_root(const Analysis& analysis, const Diagnostic& diagnostic) {
  if (diagnostic.span.file == analysis.root) return diagnostic.span;
  const auto note = std::ranges::find(diagnostic.notes, analysis.root, [](const Note& any) { return any.span.file; });
  return note != diagnostic.notes.end() ? note->span : Span{analysis.root};
}

Json describe_diagnostic(const Workspace& workspace, const Analysis& analysis, const Diagnostic& diagnostic) {
  std::vector<Note> notes = diagnostic.notes;
  std::string message = diagnostic.text;
  if (diagnostic.span.file && diagnostic.span.file != analysis.root) {
    message = fmt::format("in {}: {}", analysis.sources[diagnostic.span.file].path(), message);
    notes.insert(notes.begin(), {diagnostic.span, diagnostic.text});
  }
  Json related = Json::array();
  for (const Note& note : notes) {
    const std::string uri = note.span.file ? workspace.uri_of(analysis.sources[note.span.file]) : "";
    if (uri.empty()) continue;
    const Json range = range_of(analysis.sources[note.span.file], note.span.begin, note.span.end);
    related.push_back({{"location", {{"uri", uri}, {"range", range}}}, {"message", note.text}});
  }
  const Span place = place_in_root(analysis, diagnostic);
  return {{"range", range_of(analysis.file(), place.begin, place.end)},
          {"severity", diagnostic.severity == Severity::Error ? 1 : 2},
          {"code", diagnostic.code},
          {"source", "nxc"},
          {"message", diagnostic.fix.empty() ? message : message + "\nFix: " + diagnostic.fix},
          {"relatedInformation", related}};
}

}  // namespace

Json document_diagnostics(const Workspace& workspace, const Analysis& analysis) {
  Json all = Json::array();
  for (const Diagnostic* diagnostic : sorted_diagnostics(analysis.diagnostics)) {
    if (diagnostic->severity == Severity::Warning && diagnostic->span.file != analysis.root) continue;
    all.push_back(describe_diagnostic(workspace, analysis, *diagnostic));
  }
  return all;
}

Json document_symbols(const Request& request) {
  const front::SyntaxTree& tree = request.analysis.tree(request.analysis.root);
  Json symbols = Json::array();
  add_symbols(symbols, tree, tree.children(tree.root()), false);
  return symbols;
}

Json format_document(const Request& request) {
  const SourceFile& file = request.analysis.file();
  Diagnostics unheard;
  const std::optional<std::string> formatted = front::format_file(file, unheard);
  Json edits = Json::array();
  if (formatted && *formatted != file.text()) {
    edits.push_back({{"range", range_of(file, 0, static_cast<u32>(file.text().size()))}, {"newText", *formatted}});
  }
  return edits;
}

}  // namespace nx::lsp
