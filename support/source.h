// support/source.h: source files, and places in them.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "support/id.h"

namespace nx {

using FileId = Id<struct FileTag>;

// The bytes from `begin` up to `end` of a file. Without a file, it is no place at all.
struct Span {
  FileId file;
  u32 begin = 0;
  u32 end = 0;
};

// A place as people count it: from 1, with the column in characters. Line 0 is no place.
struct Location {
  FileId file;
  u32 line = 0;
  u32 column = 0;

  bool operator==(const Location&) const = default;
};

// Lines end in LF, CRLF or CR. A byte-order mark stays in the text but takes no column.
class SourceFile {
 public:
  SourceFile(FileId id, std::string path, std::string text);

  FileId id() const { return id_; }
  const std::string& path() const { return path_; }
  // A zero byte follows the text in memory.
  std::string_view text() const { return text_; }

  // `near_line` is a guess at the answer; a good one saves the search.
  Location locate(u32 offset, u32 near_line = 1) const;
  u32 line_count() const { return static_cast<u32>(line_starts_.size()); }
  u32 line_start(u32 line) const { return line_starts_[line - 1]; }
  // Without its line end.
  std::string_view line_text(u32 line) const;

 private:
  bool line_holds(u32 line, u32 offset) const;

  FileId id_;
  std::string path_;
  std::string text_;
  std::vector<u32> line_starts_;
  std::vector<u32> continuation_bytes_;  // the offsets of UTF-8 bytes that start no character
};

// Every file of one compilation. A file never moves once added.
class SourceMap {
 public:
  const SourceFile& add(std::string path, std::string text);
  const SourceFile& operator[](FileId id) const { return *files_[id]; }
  IdRange<FileId> ids() const { return files_.ids(); }

 private:
  Pool<FileId, std::unique_ptr<SourceFile>> files_;
};

}  // namespace nx
