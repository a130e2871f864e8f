// driver/runtime_setting.h: fits the one runtime to a build, by changing the constants in std/runtime/setting.nx.
#pragma once

#include "driver/compilation.h"

namespace nx {

class SourcesWithSetting : public SourceProvider {
 public:
  SourcesWithSetting(SourceProvider& sources, const Options& options) : sources_(sources), options_(options) {}

  FileContents read_file(const std::string& path) override { return sources_.read_file(path); }
  FileContents read_std(const std::string& path) override;

 private:
  SourceProvider& sources_;
  const Options& options_;
};

}  // namespace nx
