#include "tools/lsp/protocol.h"

#include <fmt/core.h>

#include <charconv>
#include <istream>
#include <ostream>

namespace nx::lsp {
namespace {

constexpr size_t kLargestMessage = size_t{256} << 20;
constexpr int kDeepestJson = 64;
constexpr std::string_view kFileScheme = "file://";

// Of the character that starts with this byte; 0 for a byte inside one.
u32 utf16_units(char byte) {
  const u8 bits = static_cast<u8>(byte);
  return (bits & 0xC0) == 0x80 ? 0 : bits >= 0xF0 ? 2 : 1;
}

Json position_of(const SourceFile& file, u32 offset) {
  const u32 line = file.locate(offset).line;
  u32 units = 0;
  for (u32 at = file.line_start(line); at < offset && at < file.text().size(); ++at)
    units += utf16_units(file.text()[at]);
  return {{"line", line - 1}, {"character", units}};
}

std::optional<size_t> read_header(std::istream& in) {
  constexpr std::string_view kLengthField = "content-length:";
  std::optional<size_t> length;
  for (std::string line; std::getline(in, line);) {
    std::erase_if(line, [](char letter) { return letter == ' ' || letter == '\r'; });
    if (line.empty() && length) return length;
    for (char& letter : line) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    if (!line.starts_with(kLengthField)) continue;
    std::from_chars(line.data() + kLengthField.size(), line.data() + line.size(), length.emplace(kLargestMessage + 1));
  }
  return std::nullopt;
}

}  // namespace

std::optional<Json> read_message(std::istream& in) {
  const std::optional<size_t> length = read_header(in);
  if (!length || *length > kLargestMessage) return std::nullopt;
  std::string body(*length, '\0');
  if (!in.read(body.data(), static_cast<std::streamsize>(body.size()))) return std::nullopt;
  // Copying or printing a value recurses, so what is nested too deeply is dropped.
  const auto is_shallow = [](int depth, Json::parse_event_t, Json&) { return depth < kDeepestJson; };
  return Json::parse(body, is_shallow, false);
}

void write_message(std::ostream& out, Json message) {
  message["jsonrpc"] = "2.0";
  const std::string body = message.dump(-1, ' ', false, Json::error_handler_t::replace);
  out << "Content-Length: " << body.size() << "\r\n\r\n" << body << std::flush;
}

std::string path_of_uri(std::string_view uri) {
  if (!uri.starts_with(kFileScheme)) return std::string(uri);
  std::string path;
  for (size_t at = uri.find('/', kFileScheme.size()); at < uri.size(); ++at) {
    u8 byte = static_cast<u8>(uri[at]);
    if (byte == '%' && at + 2 < uri.size() &&
        std::from_chars(&uri[at + 1], &uri[at + 2] + 1, byte, 16).ec == std::errc())
      at += 2;
    path += static_cast<char>(byte);
  }
  return path;
}

std::string uri_of_path(std::string_view path) {
  if (!path.starts_with('/')) return std::string(path);
  std::string uri(kFileScheme);
  for (const char letter : path) {
    const bool is_plain =
        std::isalnum(static_cast<u8>(letter)) != 0 || std::string_view("/-._~").find(letter) != std::string_view::npos;
    uri += is_plain ? std::string(1, letter) : fmt::format("%{:02X}", static_cast<u8>(letter));
  }
  return uri;
}

u32 offset_of(const SourceFile& file, const Json& position) {
  const u32 line = position.at("line");
  if (line >= file.line_count()) return static_cast<u32>(file.text().size());
  const std::string_view text = file.line_text(line + 1);
  u32 at = 0;
  for (i64 left = position.at("character"); at < text.size() && (left > 0 || utf16_units(text[at]) == 0); ++at) {
    left -= utf16_units(text[at]);
  }
  return file.line_start(line + 1) + at;
}

Json range_of(const SourceFile& file, u32 begin, u32 end) {
  return {{"start", position_of(file, begin)}, {"end", position_of(file, std::max(begin, end))}};
}

}  // namespace nx::lsp
