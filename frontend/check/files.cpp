// frontend/check/files.cpp: finds, reads and parses the files of a program, each once.
#include "frontend/check/checker.h"
#include "frontend/syntax/parse.h"

namespace nx::front {
namespace {

bool is_std_path(std::string_view path) { return path.starts_with("std/"); }

// Only `./` is dropped: a folder before `..` may be a link.
std::string joined(std::string_view folder, std::string_view path) {
  while (path.starts_with("./")) path.remove_prefix(2);
  if (path.starts_with('/') || folder.empty()) return std::string(path);
  return fmt::format("{}{}{}", folder, folder.ends_with('/') ? "" : "/", path);
}

std::string_view folder_of(std::string_view path) { return path.substr(0, path.rfind('/') + 1); }

}  // namespace

FileId Checker::add_file(std::string path, FileContents contents, bool is_std) {
  const u64 hash = std::hash<std::string>()(contents.identity);
  const FileId known =
      files_by_identity_.find(hash, [&](FileId file) { return identities_[file] == contents.identity; });
  if (known) return known;
  // Later phases know the library by its paths, and the user may have a folder of that name.
  if (!is_std && is_std_path(path)) path.insert(0, "./");
  const SourceFile& source = sources_.add(std::move(path), std::move(contents.bytes));
  const FileId file = source.id();
  program.trees.resize(file.index + 1);
  files_.resize(file.index + 1);
  identities_.resize(file.index + 1);
  program.trees[file] = std::make_unique<SyntaxTree>(parse_file(source, program.names, diagnostics_));
  files_[file].is_std = is_std;
  identities_[file] = std::move(contents.identity);
  files_by_identity_.add(hash, file);
  innermost_binding.resize(program.names.size());
  return file;
}

FileId Checker::load_root() {
  FileContents contents = provider_.read_file(options_.path);
  if (contents.status == FileContents::Status::Read) return add_file(options_.path, std::move(contents), false);
  error({}, kCannotRead, {options_.path, contents.problem});
  return {};
}

std::optional<FileContents> Checker::read_relative(Span site, std::string& path, bool& is_std) {
  const std::string written = path;
  if (written.empty() || written.find('\0') != std::string::npos) {
    error({site}, kBadPath);
    return std::nullopt;
  }
  is_std = is_std_path(written) || files_[site.file].is_std;
  if (!is_std_path(written)) path = joined(folder_of(sources_[site.file].path()), written);
  FileContents contents = is_std ? provider_.read_std(path) : provider_.read_file(path);
  for (const std::string& folder : options_.import_dirs) {
    if (is_std || contents.status != FileContents::Status::Missing) break;
    path = joined(folder, written);
    contents = provider_.read_file(path);
  }
  if (contents.status == FileContents::Status::Read) return contents;
  Diagnostic& diagnostic = error({site}, kCannotRead, {written, contents.problem});
  if (contents.status != FileContents::Status::Missing) return std::nullopt;
  for (const std::string& guess : {written + ".nx", "std/" + written, "std/" + written + ".nx"}) {
    if (!is_std_path(guess) || provider_.read_std(guess).status != FileContents::Status::Read) continue;
    diagnostic.with_fix(fmt::format("did you mean \"{}\"?", guess));
  }
  if (diagnostic.fix.empty() && !is_std) diagnostic.with_fix("put it beside this file, or name its folder with `-I`");
  return std::nullopt;
}

// Equal for two uses of a path that must find the same file.
std::string Checker::request_for(Span site, std::string_view path) const {
  return fmt::format("{}{}{}", is_std_path(path) ? "" : folder_of(sources_[site.file].path()), '\0', path);
}

FileId Checker::load_import(Span site, std::string path) {
  FileId& file = imported_[request_for(site, path)];
  bool is_std = false;
  std::optional<FileContents> contents = file ? std::nullopt : read_relative(site, path, is_std);
  if (contents) file = add_file(std::move(path), std::move(*contents), is_std);
  return file;
}

ConstantId Checker::load_embedded(Span site, std::string path) {
  ConstantId& text = embedded_[request_for(site, path)];
  bool is_std = false;
  std::optional<FileContents> contents = text ? std::nullopt : read_relative(site, path, is_std);
  if (contents) text = constant_table.string(std::move(contents->bytes));
  return text;
}

// Declaring one file loads those that it imports, which are declared in turn.
void Checker::declare_new_files() {
  while (declared_files_ < files_.size()) {
    const SyntaxTree* next = program.trees[FileId(declared_files_++)].get();
    if (next != nullptr) declare_all(*next, next->children(next->root()));
  }
}

// The library's own files may also be checked as a program's, from wherever they lie.
bool Checker::is_runtime(FileId file) const { return sources_[file].path().find("std/runtime/") != std::string::npos; }

}  // namespace nx::front
