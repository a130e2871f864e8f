// tools/lsp/navigation.cpp: from a name to its declaration and to all its uses.
#include "frontend/syntax/parse.h"
#include "tools/lsp/requests.h"

namespace nx::lsp {
namespace {

// The ranges of a name's uses, by URI and offset.
using Uses = std::map<std::string, std::map<u32, Json>>;

const front::Reference* declared_name_at(const Request& request) {
  const front::Reference* reference = request.analysis.reference_at(request.cursor());
  return reference != nullptr && reference->declaration.file ? reference : nullptr;
}

struct DeclarationPlace {
  std::string path;
  u32 offset = 0;
};

void add_uses(const Workspace& workspace, const Analysis& analysis, const DeclarationPlace& declaration,
              bool with_declaration, Uses& uses) {
  for (const front::Reference& reference : analysis.index.references) {
    if (!reference.declaration.file || reference.declaration.begin != declaration.offset) continue;
    if (normal_path(analysis.sources[reference.declaration.file].path()) != declaration.path) continue;
    const Span use = reference.use;
    if (!with_declaration && use.file == reference.declaration.file && use.begin == declaration.offset) continue;
    const SourceFile& file = analysis.sources[use.file];
    if (!file.path().starts_with("std/")) uses[workspace.uri_of(file)][use.begin] = range_of(file, use.begin, use.end);
  }
}

bool is_local_to_function(const Analysis& analysis, Span declaration) {
  const front::NodeId node = analysis.node_declaring(declaration);
  const front::NodeKind kind = node ? analysis.tree(declaration.file).kind(node) : front::NodeKind::Let;
  return kind == front::NodeKind::Let || kind == front::NodeKind::Parameter;
}

// Imports only lead downwards, so each file that spells the name is checked as a program of its own.
Uses find_uses(const Request& request, const front::Reference& name, bool with_declaration) {
  const Analysis& analysis = request.analysis;
  const DeclarationPlace declaration{normal_path(analysis.sources[name.declaration.file].path()),
                                     name.declaration.begin};
  Uses uses;
  add_uses(request.workspace, analysis, declaration, with_declaration, uses);
  if (is_local_to_function(analysis, name.declaration)) return uses;
  for (const std::string& path : request.workspace.files_with(analysis.text(name.use))) {
    if (uses.contains(uri_of_path(path))) continue;
    add_uses(request.workspace, *request.workspace.analyze(path), declaration, with_declaration, uses);
  }
  return uses;
}

const front::Reference& renamed_name(const Request& request) {
  const front::Reference* name = declared_name_at(request);
  if (name == nullptr) throw RequestError{.message = "there is no declared name here"};
  const std::string& path = request.analysis.sources[name->declaration.file].path();
  if (name->declaration.file != request.analysis.root && !normal_path(path).starts_with('/')) {
    throw RequestError{.message = "names of the standard library cannot be renamed"};
  }
  return *name;
}

bool is_one_name(const std::string& text) {
  const SourceFile file(FileId(0), "", text);
  front::Names names;
  Diagnostics unheard;
  const front::SyntaxTree tree = parse_file(file, names, unheard);
  const front::TokenId first(0);
  return tree.tokens[first].kind == front::TokenKind::Name && tree.text(tree.token_span(first)) == text && text != "_";
}

}  // namespace

Json definition(const Request& request) {
  const front::Reference* name = declared_name_at(request);
  if (name == nullptr) return nullptr;
  const SourceFile& file = request.analysis.sources[name->declaration.file];
  const std::string uri = request.workspace.uri_of(file);
  if (uri.empty()) return nullptr;
  return {{"uri", uri}, {"range", range_of(file, name->declaration.begin, name->declaration.end)}};
}

Json references(const Request& request) {
  Json locations = Json::array();
  const front::Reference* name = declared_name_at(request);
  if (name == nullptr) return locations;
  const bool with_declaration = request.parameters.value("/context/includeDeclaration"_json_pointer, true);
  for (const auto& [uri, ranges] : find_uses(request, *name, with_declaration)) {
    for (const auto& [offset, range] : ranges) locations.push_back({{"uri", uri}, {"range", range}});
  }
  return locations;
}

Json prepare_rename(const Request& request) {
  const Span use = renamed_name(request).use;
  return range_of(request.analysis.file(), use.begin, use.end);
}

Json rename(const Request& request) {
  const std::string new_name = request.parameters.at("newName");
  if (!is_one_name(new_name)) throw RequestError{.message = fmt::format("`{}` is no name", new_name)};
  Json changes = Json::object();
  for (const auto& [uri, ranges] : find_uses(request, renamed_name(request), true)) {
    for (const auto& [offset, range] : ranges) changes[uri].push_back({{"range", range}, {"newText", new_name}});
  }
  return {{"changes", changes}};
}

}  // namespace nx::lsp
