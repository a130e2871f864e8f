#include "tools/lsp/scope.h"

#include <algorithm>
#include <filesystem>

namespace nx::lsp {

using front::DeclarationId;
using front::NodeId;
using front::NodeKind;
using front::SourceTypeKind;
using front::TokenId;
using front::TokenKind;

namespace {

constexpr u32 kLongestChain = 64;

Candidate find_candidate(const std::vector<Candidate>& candidates, std::string_view name) {
  const auto found = std::ranges::find(candidates, name, &Candidate::name);
  return found == candidates.end() ? Candidate{} : *found;
}

}  // namespace

Scope::Scope(const Analysis& typed, const Analysis& known, u32 cursor)
    : typed_(typed), known_(known), program_(*known.program), tokens_(typed.tree(typed.root)), cursor_(cursor) {}

std::vector<Candidate> Scope::names() const {
  std::vector<Candidate> found;
  add_locals(found);
  add_declarations(found, known_.root);
  const front::SyntaxTree& tree = known_.tree(known_.root);
  for (const NodeId node : IdRange<NodeId>{1, tree.nodes.size()}) {
    const FileId file = tree.kind(node) == NodeKind::Import ? imported_file(node) : FileId();
    if (!file) continue;
    if (const NodeId alias = tree.child(node, 1)) {
      found.insert(found.begin(), {.name = tree.text(alias), .module = file});
    } else {
      add_declarations(found, file);
    }
  }
  add_declarations(found, program_.prelude_file);
  add_declarations(found, {});
  return found;
}

// Backwards from the cursor to the start of its function, past the blocks that have ended.
void Scope::add_locals(std::vector<Candidate>& found) const {
  for (TokenId token = typed_.token_before(cursor_); token; token = previous_token(token)) {
    if (kind(token) == TokenKind::RightBrace) token = opener_before(token);
    if (kind(previous_token(token)) == TokenKind::Func && kind(token) == TokenKind::Name) return;
    if (kind(token) != TokenKind::Name) continue;
    const Span span = tokens_.token_span(token);
    const Span name{known_.root, span.begin, span.end};
    if (const front::SourceTypeId type = type_declared_at(name)) found.push_back({tokens_.text(span), name, type});
  }
}

void Scope::add_declarations(std::vector<Candidate>& found, FileId file, DeclarationId owner) const {
  for (const DeclarationId id : program_.declarations.ids()) {
    const front::Declaration& declaration = program_.declarations[id];
    const std::string_view name = program_.names[declaration.name];
    if (declaration.file != file || (file && declaration.owner != owner)) continue;
    if (file != known_.root && (name.starts_with('_') || name == "main")) continue;
    const Span span =
        declaration.node ? known_.tree(file).token_span(known_.tree(file)[declaration.node].token) : Span{};
    const bool is_record =
        declaration.kind == front::DeclarationKind::Struct || declaration.kind == front::DeclarationKind::Enum;
    found.push_back({name, span, type_declared_at(span), is_record ? id : DeclarationId()});
  }
}

void Scope::add_record_members(std::vector<Candidate>& found, DeclarationId record, NodeKind kind) const {
  const front::Declaration& declaration = program_.declarations[record];
  if (!declaration.node) return;  // it stands for a type parameter
  const front::SyntaxTree& tree = known_.tree(declaration.file);
  for (const NodeId member : tree.record_parts(declaration.node).members) {
    if (tree.kind(member) != kind || (declaration.file != known_.root && tree.text(member).starts_with('_'))) continue;
    const Span span = tree.token_span(tree[member].token);
    found.push_back({tree.text(member), span, type_declared_at(span)});
  }
  add_declarations(found, declaration.file, record);
}

std::vector<Candidate> Scope::members_after(TokenId last) const { return members_of(meaning_of(last)); }

std::vector<Candidate> Scope::members_of(const Candidate& owner) const {
  std::vector<Candidate> found;
  if (owner.module) add_declarations(found, owner.module);
  if (owner.record) add_record_members(found, owner.record, NodeKind::Variant);
  if (owner.module || owner.record || !owner.type) return found;

  const front::SourceTypes& types = program_.types;
  const front::SourceTypeId type = types.pointee_or_itself(owner.type);
  const SourceTypeKind shape = types.kind(type);
  if (shape == SourceTypeKind::Slice) found.push_back({"ptr"});
  if (shape == SourceTypeKind::Slice || shape == SourceTypeKind::Array || shape == SourceTypeKind::Vector) {
    found.push_back({.name = "len", .type = front::kI64Type});
  }
  if (!types[type].declaration) return found;
  add_record_members(found, types[type].declaration, NodeKind::Field);
  for (const std::string_view method : outcome_methods(program_, type)) found.push_back({method});
  if (shape != SourceTypeKind::Struct) return found;
  // These have the type arguments put in.
  for (const front::Field& field : types.fields(type)) {
    const auto same = std::ranges::find(found, program_.names[field.name], &Candidate::name);
    if (same != found.end()) same->type = field.type;
  }
  return found;
}

Candidate Scope::meaning_of(TokenId last, u32 depth) const {
  if (depth > kLongestChain) return {};
  if (kind(last) == TokenKind::RightBracket || kind(last) == TokenKind::RightParen) {
    const Candidate whole = meaning_of(previous_token(opener_before(last)), depth + 1);
    return whole.type ? Candidate{.name = whole.name, .type = program_.types[whole.type].element} : Candidate{};
  }
  if (kind(last) == TokenKind::Greater) {
    while (last && kind(last) != TokenKind::Less) last = previous_token(last);
    return meaning_of(previous_token(last), depth + 1);
  }
  if (kind(last) != TokenKind::Name) return {};
  const std::string_view name = tokens_.text(tokens_.token_span(last));
  if (kind(previous_token(last)) != TokenKind::Dot) return find_candidate(names(), name);
  return find_candidate(members_of(meaning_of(previous_token(previous_token(last)), depth + 1)), name);
}

TokenId Scope::opener_before(TokenId token) const {
  u32 depth = is_closing_bracket(kind(token)) ? 0 : 1;
  for (; token; token = previous_token(token)) {
    if (is_closing_bracket(kind(token))) ++depth;
    if (is_opening_bracket(kind(token)) && --depth == 0) break;
  }
  return token;
}

FileId Scope::imported_file(NodeId import) const {
  const front::SyntaxTree& tree = known_.tree(known_.root);
  std::string_view written = tree.text(tree.child(import, 0));
  if (written.size() < 2) return {};  // not typed yet
  written = written.substr(1, written.size() - 2);
  while (written.starts_with("./")) written.remove_prefix(2);
  const std::string beside = std::filesystem::path(tree.file->path()).parent_path() / written;
  FileId best;
  for (const FileId file : known_.sources.ids()) {
    const std::string& path = known_.sources[file].path();
    if (path == written || path == beside) return file;
    if (!best && path.ends_with("/" + std::string(written))) best = file;
  }
  return best;
}

front::SourceTypeId Scope::type_declared_at(Span name) const {
  const auto place = [](Span span) { return std::pair(span.file.index, span.begin); };
  const std::vector<front::Reference>& references = known_.index.references;
  const auto found = std::ranges::lower_bound(references, place(name), {}, [&](auto& any) { return place(any.use); });
  const bool is_declaration =
      found != references.end() && place(found->use) == place(name) && place(found->declaration) == place(name);
  return is_declaration ? found->type : front::SourceTypeId();
}

}  // namespace nx::lsp
