// driver/files.h: reading sources from disk, and writing outputs so that a failure loses nothing.
#pragma once

#include <string_view>

#include "support/diagnostics.h"
#include "support/source_provider.h"

namespace nx {

// Reads regular files only, since a device or a pipe might never end. `std/` is the embedded copy.
class DiskSources : public SourceProvider {
 public:
  FileContents read_file(const std::string& path) override;
  FileContents read_std(const std::string& path) override;

  // Refuses an output path that names a file which has been read, under any name.
  bool check_not_input(const std::string& path, Diagnostics& diagnostics) const;

  // Of the files that have been read, `std/` aside.
  std::span<const std::string> paths() const { return paths_; }

 private:
  std::vector<std::string> identities_;
  std::vector<std::string> paths_;
};

enum class FileMode : u8 { Plain, Executable, AsBefore };

// Replaces the file whole or not at all. "-" is stdout. False after an error.
bool write_output(const std::string& path, std::string_view bytes, FileMode mode, Diagnostics& diagnostics);

}  // namespace nx
