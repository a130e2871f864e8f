// tools/lsp/analysis.h: what the front end makes of one file and its imports, errors or not.
#pragma once

#include "frontend/frontend.h"

namespace nx::lsp {

struct Analysis {
  SourceMap sources;
  Diagnostics diagnostics;
  front::Index index;
  std::unique_ptr<front::Program> program;
  FileId root;  // none if the file cannot be read

  const SourceFile& file() const { return sources[root]; }
  const front::SyntaxTree& tree(FileId id) const { return *program->trees[id]; }
  std::string_view text(Span span) const { return tree(span.file).text(span); }

  // In the root file. A cursor just after a name is on it too.
  const front::Reference* reference_at(u32 offset) const;
  // The last token of the root file that starts before `offset`; none at its start.
  front::TokenId token_before(u32 offset) const;
  // The function, type, field, variable or the like whose name is `declaration`; none if there is no such node.
  front::NodeId node_declaring(Span declaration) const;
};

}  // namespace nx::lsp
