// support/source_provider.h: how the compiler reads files. The driver decides whether from disk, `std/` or an editor.
#pragma once

#include <string>

namespace nx {

struct FileContents {
  enum class Status { Read, Missing, Unreadable };

  Status status = Status::Missing;
  std::string bytes;
  std::string identity;  // equal for two paths of one file, so that it is loaded once
  std::string problem;   // unless it was read: the cause, such as "it is a folder"
};

class SourceProvider {
 public:
  virtual ~SourceProvider() = default;

  virtual FileContents read_file(const std::string& path) = 0;
  // `path` starts with "std/".
  virtual FileContents read_std(const std::string& path) = 0;
};

}  // namespace nx
