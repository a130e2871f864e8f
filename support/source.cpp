#include "support/source.h"

#include <algorithm>
#include <cstring>

#include "support/utf8.h"

namespace nx {
namespace {

// Whether eight bytes hold a control character or a byte beyond ASCII.
bool has_notable_byte(const char* bytes) {
  u64 word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return ((word | (word - 0x2020202020202020)) & 0x8080808080808080) != 0;
}

}  // namespace

SourceFile::SourceFile(FileId id, std::string path, std::string text)
    : id_(id), path_(std::move(path)), text_(std::move(text)) {
  const u32 size = static_cast<u32>(text_.size());
  line_starts_.push_back(text_.starts_with("\xEF\xBB\xBF") ? 3 : 0);
  for (u32 chunk = line_starts_[0]; chunk < size; chunk += 8) {
    if (chunk + 8 <= size && !has_notable_byte(&text_[chunk])) continue;
    for (u32 at = chunk; at < std::min(chunk + 8, size); ++at) {
      const char byte = text_[at];
      if (byte == '\n' || (byte == '\r' && text_[at + 1] != '\n')) line_starts_.push_back(at + 1);
      if (continues_character(byte)) continuation_bytes_.push_back(at);
    }
  }
}

bool SourceFile::line_holds(u32 line, u32 offset) const {
  return line >= 1 && line < line_count() && line_starts_[line - 1] <= offset && offset < line_starts_[line];
}

Location SourceFile::locate(u32 offset, u32 near_line) const {
  offset = std::max(offset, line_starts_[0]);
  constexpr u32 kLinesTried = 4;
  u32 line = near_line;
  while (line < near_line + kLinesTried && !line_holds(line, offset)) ++line;
  if (line == near_line + kLinesTried) {
    line = static_cast<u32>(std::upper_bound(line_starts_.begin(), line_starts_.end(), offset) - line_starts_.begin());
  }
  u32 characters = offset - line_start(line);
  if (!continuation_bytes_.empty()) {
    const auto first = std::lower_bound(continuation_bytes_.begin(), continuation_bytes_.end(), line_start(line));
    characters -= static_cast<u32>(std::lower_bound(first, continuation_bytes_.end(), offset) - first);
  }
  return {id_, line, characters + 1};
}

std::string_view SourceFile::line_text(u32 line) const {
  const std::string_view rest = text().substr(line_start(line));
  return rest.substr(0, rest.find_first_of("\r\n"));
}

const SourceFile& SourceMap::add(std::string path, std::string text) {
  return *files_[files_.add(std::make_unique<SourceFile>(files_.next_id(), std::move(path), std::move(text)))];
}

}  // namespace nx
