// tools/lsp/protocol.h: the wire: framed JSON messages, file URIs, and positions that count UTF-16 units.
#pragma once

#include <iosfwd>
#include <nlohmann/json.hpp>
#include <optional>

#include "support/source.h"

namespace nx::lsp {

using Json = nlohmann::json;

// A request that cannot be served, with the protocol's code.
struct RequestError {
  static constexpr int kNotJson = -32700, kWrongRequest = -32600, kUnknownMethod = -32601, kWrongParameters = -32602,
                       kInternal = -32603, kNotInitialized = -32002, kRefused = -32803;

  int code = kRefused;
  std::string message;
};

// Nothing once the stream has ended or lost its framing. A body that is no JSON gives a discarded value.
std::optional<Json> read_message(std::istream& in);
void write_message(std::ostream& out, Json message);

// A URI of another scheme, such as that of a buffer which was never saved, is its own path.
std::string path_of_uri(std::string_view uri);
std::string uri_of_path(std::string_view path);

// A position past the end of its line or of the file is that end.
u32 offset_of(const SourceFile& file, const Json& position);
Json range_of(const SourceFile& file, u32 begin, u32 end);

}  // namespace nx::lsp
