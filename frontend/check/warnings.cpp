// frontend/check/warnings.cpp: warnings, and the search for private declarations and imports that nothing uses. It goes
// by spelling, so that a use for another target, or in a generic that is not instantiated, counts too.
#include "frontend/check/checker.h"

namespace nx::front {

// They are held back, since after an error they may well be wrong.
Diagnostic& Checker::warning(Span span, const Message& message, Words words) {
  if (!warns_in(span.file)) return discard(message);
  return warnings_.warning(span, {message.code, "{}"}, fill_in(program, message.format, words));
}

void Checker::finish_warnings() {
  std::vector<u32> counts(program.names.size());
  std::vector<std::vector<DeclarationId>> by_file(files_.size());
  for (const DeclarationId declaration : program.declarations.ids()) {
    const FileId file = program.declarations[declaration].file;
    if (file) by_file[file.index].push_back(declaration);
  }
  for (const FileId file : files_.ids()) {
    if (!program.trees[file] || !warns_in(file)) continue;
    for (const Token& token : tree(file).tokens) {
      if (token.kind == TokenKind::Name) ++counts[token.value];
    }
    warn_of_unused(file, counts, by_file);
    for (const Token& token : tree(file).tokens) {
      if (token.kind == TokenKind::Name) counts[token.value] = 0;
    }
  }
  for (const Diagnostic& held : warnings_.all()) diagnostics_.warning(held.span, {held.code, ""}) = held;
}

// `counts` says how often the file spells each name.
void Checker::warn_of_unused(FileId file, std::span<const u32> counts,
                             std::span<const std::vector<DeclarationId>> by_file) {
  const auto is_exported = [&](const Declaration& found) {
    return (tree(found.file)[found.node].flags & kIsExport) != 0;
  };
  for (const DeclarationId declaration : by_file[file.index]) {
    const Declaration& found = program.declarations[declaration];
    const bool is_own = found.kind == DeclarationKind::Module || is_private(found.name);
    if (!is_own || counts[found.name.index] > 1 || is_exported(found) || found.name == known_name("_")) continue;
    warning(name_span(declaration), kUnusedName, {found.name}).with_fix("remove it");
  }
  // The runtime imports what generated code calls.
  for (size_t at = 0; at < files_[file].imports.size() && !is_runtime(file); ++at) {
    const FileId imported = files_[file].imports[at];
    const auto is_wanted = [&](DeclarationId declaration) {
      const Declaration& found = program.declarations[declaration];
      return is_exported(found) || (!found.owner && counts[found.name.index] > 0 && is_visible(declaration, file));
    };
    const auto is_offered_elsewhere = [&](const Token& token) {
      return token.kind == TokenKind::Name && choices_by_name_.find(pair_key(imported, NameId(token.value)));
    };
    if (std::ranges::any_of(by_file[imported.index], is_wanted) ||
        std::ranges::any_of(tree(file).tokens, is_offered_elsewhere))
      continue;
    warning(tree(file).span(files_[file].import_nodes[at]), kUnusedImport).with_fix("remove it");
  }
}

}  // namespace nx::front
