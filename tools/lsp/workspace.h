// tools/lsp/workspace.h: the files as the editor has them, saved or not.
#pragma once

#include <map>

#include "driver/compilation.h"
#include "driver/files.h"
#include "tools/lsp/analysis.h"
#include "tools/lsp/server.h"

namespace nx::lsp {

struct Document {
  std::string uri;
  std::string text;
  std::unique_ptr<Analysis> analysis;  // null until it is wanted after a change
};

// One spelling for all the paths of a file.
std::string normal_path(const std::string& path);

class Workspace : public SourceProvider {
 public:
  Workspace(Options options, FileReader read_saved) : options(std::move(options)), read_saved_(std::move(read_saved)) {}

  FileContents read_file(const std::string& path) override;
  FileContents read_std(const std::string& path) override { return DiskSources().read_std(path); }

  // Forgets the analyses that hold the file, and those that failed, since it may be what they lacked.
  void note_change(const std::string& path);
  // The file need not be open. `text`, if given, stands in for it.
  std::unique_ptr<Analysis> analyze(const std::string& path, const std::string* text = nullptr);
  const Analysis& analysis_of(const std::string& open_path);

  // The open files and those in the client's folders that hold `word`.
  std::vector<std::string> files_with(std::string_view word);
  // A file of the embedded library is first written to the user's cache, so that the editor can open it.
  // Empty if it has no place on disk.
  std::string uri_of(const SourceFile& file) const;
  bool is_copy_of_std(const std::string& path) const;

  Options options;
  std::vector<std::string> folders;
  std::map<std::string, Document> documents;  // by normal path

 private:
  FileReader read_saved_;
  std::pair<std::string, const std::string*> stand_in_;
};

}  // namespace nx::lsp
