#include "tools/lsp/workspace.h"

#include <filesystem>

#include "driver/outputs.h"
#include "tools/lsp/protocol.h"

namespace nx::lsp {
namespace {

namespace fs = std::filesystem;

constexpr u32 kMostEntriesSearched = 100'000;

std::string cache_folder() {
  if (const char* cache = std::getenv("XDG_CACHE_HOME")) return std::string(cache) + "/nxc/";
  const char* home = std::getenv("HOME");
  return home != nullptr ? std::string(home) + "/.cache/nxc/" : "";
}

void list_sources(const std::string& folder, std::vector<std::string>& paths) {
  std::error_code error;
  fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied, error);
  for (u32 count = 0; !error && entry != fs::end(entry) && count < kMostEntriesSearched;
       entry.increment(error), ++count) {
    const std::string name = entry->path().filename();
    if (name.starts_with('.') || name == "node_modules") entry.disable_recursion_pending();
    if (name.ends_with(".nx")) paths.push_back(normal_path(entry->path()));
  }
}

}  // namespace

std::string normal_path(const std::string& path) {
  if (!path.starts_with('/')) return path;
  std::error_code error;
  const fs::path normal = fs::weakly_canonical(path, error);
  return error ? path : normal.native();
}

FileContents Workspace::read_file(const std::string& path) {
  const std::string normal = normal_path(path);
  if (stand_in_.second != nullptr && stand_in_.first == normal)
    return {FileContents::Status::Read, *stand_in_.second, normal};
  const auto open = documents.find(normal);
  if (open != documents.end()) return {FileContents::Status::Read, open->second.text, normal};
  return read_saved_(path);
}

void Workspace::note_change(const std::string& path) {
  for (auto& [unused, document] : documents) {
    if (!document.analysis) continue;
    bool is_stale = document.analysis->diagnostics.has_errors();
    const SourceMap& sources = document.analysis->sources;
    for (const FileId file : sources.ids()) is_stale = is_stale || normal_path(sources[file].path()) == path;
    if (is_stale) document.analysis.reset();
  }
}

std::unique_ptr<Analysis> Workspace::analyze(const std::string& path, const std::string* text) {
  auto analysis = std::make_unique<Analysis>();
  const FrontendOptions frontend{.path = path,
                                 .import_dirs = options.import_dirs,
                                 .target = options.target,
                                 .entry = Entry::MainIfAny,
                                 .warnings = true,
                                 .index = &analysis->index};
  stand_in_ = {path, text};
  analysis->program = check_program(frontend, *this, analysis->sources, analysis->diagnostics);
  stand_in_ = {};
  if (!analysis->program) analysis->program = std::move(analysis->index.failed_program);
  for (const FileId file : analysis->sources.ids()) {
    if (!analysis->root && analysis->sources[file].path() == path) analysis->root = file;
  }
  return analysis;
}

const Analysis& Workspace::analysis_of(const std::string& open_path) {
  const auto found = documents.find(open_path);
  if (found == documents.end()) throw RequestError{RequestError::kWrongParameters, "the document is not open"};
  if (!found->second.analysis) found->second.analysis = analyze(open_path);
  return *found->second.analysis;
}

std::vector<std::string> Workspace::files_with(std::string_view word) {
  std::vector<std::string> paths;
  for (const auto& [path, unused] : documents) paths.push_back(path);
  for (const std::string& folder : folders) list_sources(folder, paths);
  std::ranges::sort(paths);
  paths.erase(std::unique(paths.begin(), paths.end()), paths.end());
  std::erase_if(paths, [&](const std::string& path) { return read_file(path).bytes.find(word) == std::string::npos; });
  return paths;
}

std::string Workspace::uri_of(const SourceFile& file) const {
  const std::string path = normal_path(file.path());
  if (const auto open = documents.find(path); open != documents.end()) return open->second.uri;
  if (path.starts_with('/')) return uri_of_path(path);
  if (!path.starts_with("std/") || cache_folder().empty()) return "";

  const fs::path copy = cache_folder() + path;
  std::error_code error;
  fs::create_directories(copy.parent_path(), error);
  Diagnostics unheard;
  const bool is_there =
      DiskSources().read_file(copy).bytes == file.text() || write_output(copy, file.text(), FileMode::Plain, unheard);
  return is_there ? uri_of_path(copy.native()) : "";
}

bool Workspace::is_copy_of_std(const std::string& path) const {
  return !cache_folder().empty() && path.starts_with(normal_path(cache_folder() + "std"));
}

}  // namespace nx::lsp
