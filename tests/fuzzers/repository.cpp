#include "tests/fuzzers/repository.h"

#include <filesystem>
#include <map>
#include <set>

#include "driver/files.h"

namespace nx::fuzzers {
namespace {

namespace fs = std::filesystem;

// A larger one takes too long under the sanitizers for what it adds.
constexpr size_t kLargestSample = 6000;

std::set<fs::path> repository_programs() {
  std::set<fs::path> paths;
  for (const char* folder : {"tests", "examples", "bench"}) {
    for (const fs::path& path : fs::recursive_directory_iterator(folder)) {
      if (path.extension() == ".nx") paths.insert(path);
    }
  }
  return paths;
}

bool is_only_imported(const fs::path& path) { return path.parent_path().filename() == "lib"; }

std::map<std::string, FileContents> read_imported_files() {
  std::map<std::string, FileContents> files;
  for (const fs::path& path : repository_programs()) {
    if (is_only_imported(path)) files.emplace(path.filename(), DiskSources().read_file(path));
  }
  return files;
}

}  // namespace

std::vector<std::string> sample_programs() {
  std::vector<std::string> programs;
  for (const fs::path& path : repository_programs()) {
    if (fs::file_size(path) <= kLargestSample) programs.push_back(DiskSources().read_file(path).bytes);
  }
  return programs;
}

FileContents InputSources::read_file(const std::string& path) {
  static const std::map<std::string, FileContents> imported = read_imported_files();
  if (path == path_) return {FileContents::Status::Read, input_, path_};
  const auto found = imported.find(path.substr(path.rfind('/') + 1));
  return found != imported.end() ? found->second : FileContents{.problem = "no such file"};
}

FileContents InputSources::read_std(const std::string& path) { return DiskSources().read_std(path); }

}  // namespace nx::fuzzers
