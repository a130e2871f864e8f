// driver/files.h: reads sources from disk.
#pragma once

#include <set>
#include <span>
#include <vector>

#include "support/source_provider.h"

namespace nx {

// Reads regular files only, since a device or a pipe might never end. `std/` is the embedded copy.
class DiskSources : public SourceProvider {
 public:
  FileContents read_file(const std::string& path) override;
  FileContents read_std(const std::string& path) override;

  // Of the files that have been read, in that order, `std/` aside.
  std::span<const std::string> paths() const { return paths_; }

 private:
  std::vector<std::string> paths_;
  std::set<std::string> known_paths_;
};

// What an `errno` says about a file, as the end of a sentence.
std::string cause_of(int error);

}  // namespace nx
