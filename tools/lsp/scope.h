// tools/lsp/scope.h: the names that may be written at the cursor. The statement there seldom parses, so this works from
// its tokens, and from what the checker knows of the code around it.
#pragma once

#include "tools/lsp/analysis.h"

namespace nx::lsp {

struct Candidate {
  std::string_view name;
  Span declaration;  // without a file if it is predeclared
  front::SourceTypeId type;
  front::DeclarationId record;  // if it names a struct or enum
  FileId module;                // if it names an import
};

class Scope {
 public:
  // `typed` has the text as it is. `known` may be of a copy in which the cursor's line is blank.
  Scope(const Analysis& typed, const Analysis& known, u32 cursor);

  // The innermost first.
  std::vector<Candidate> names() const;
  // What may follow a dot after the expression that ends with this token.
  std::vector<Candidate> members_after(front::TokenId last) const;
  // What the expression that ends with this token stands for; it has no name if that is unknown.
  Candidate meaning_of(front::TokenId last, u32 depth = 0) const;
  // The bracket that a closing one ends, or that is still open after any other token. None if there is none.
  front::TokenId opener_before(front::TokenId token) const;

  const Analysis& known() const { return known_; }

 private:
  std::vector<Candidate> members_of(const Candidate& owner) const;
  void add_locals(std::vector<Candidate>& found) const;
  void add_declarations(std::vector<Candidate>& found, FileId file, front::DeclarationId owner = {}) const;
  void add_record_members(std::vector<Candidate>& found, front::DeclarationId record, front::NodeKind kind) const;
  FileId imported_file(front::NodeId import) const;
  front::SourceTypeId type_declared_at(Span name) const;
  front::TokenKind kind(front::TokenId token) const {
    return token ? tokens_.tokens[token].kind : front::TokenKind::End;
  }

  const Analysis& typed_;
  const Analysis& known_;
  const front::Program& program_;
  const front::SyntaxTree& tokens_;
  u32 cursor_;
};

// None before the first.
inline front::TokenId previous_token(front::TokenId token) { return token ? front::TokenId(token.index - 1) : token; }

}  // namespace nx::lsp
