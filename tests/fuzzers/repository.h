// tests/fuzzers/repository.h: the repository's files, which are all that a fuzzer reads. It runs from the root.
#pragma once

#include <string>
#include <vector>

#include "support/source_provider.h"

namespace nx::fuzzers {

// The Nx programs of the tests, examples and benchmarks.
std::vector<std::string> sample_programs();

// Serves the input under `path`. Any other file is looked up by its last name among those that the samples import, so
// that no mutation of an `import` or `embed` reaches the rest of the disk.
class InputSources : public SourceProvider {
 public:
  InputSources(std::string path, std::string_view input) : path_(std::move(path)), input_(input) {}

  FileContents read_file(const std::string& path) override;
  FileContents read_std(const std::string& path) override;

 private:
  std::string path_;
  std::string input_;
};

}  // namespace nx::fuzzers
