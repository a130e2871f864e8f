// tools/lsp/requests.h: the answers to a client's questions about one open document.
#pragma once

#include "tools/lsp/protocol.h"
#include "tools/lsp/workspace.h"

namespace nx::lsp {

struct Request {
  Workspace& workspace;
  const Analysis& analysis;
  const Json& parameters;

  u32 cursor() const { return offset_of(analysis.file(), parameters.at("position")); }
};

// hover.cpp
Json hover(const Request& request);
// The Markdown for an intrinsic; empty for any other name.
std::string describe_intrinsic(std::string_view name);
inline Json markdown(const std::string& text) { return {{"kind", "markdown"}, {"value", text}}; }

// navigation.cpp
Json definition(const Request& request);
Json references(const Request& request);
Json prepare_rename(const Request& request);
Json rename(const Request& request);

// document.cpp
Json document_diagnostics(const Workspace& workspace, const Analysis& analysis);
Json document_symbols(const Request& request);
Json format_document(const Request& request);

// completion.cpp
Json complete(const Request& request);
Json signature_help(const Request& request);

}  // namespace nx::lsp
