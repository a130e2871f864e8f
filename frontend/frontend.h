// frontend/frontend.h: from source files to a checked program.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "frontend/check/index.h"
#include "support/diagnostics.h"
#include "support/source_provider.h"

namespace nx {

enum class Entry : u8 { None, Main, MainIfAny, Test };

struct FrontendOptions {
  std::string path;
  std::vector<std::string> import_dirs;
  Target target;
  Entry entry = Entry::None;
  u32 test_index = 0;          // into `Program::test_names`, with Entry::Test
  bool check_all_std = false;  // also the parts of the loaded std/ files that nothing reaches
  bool unchecked = false;
  bool warnings = false;  // never for std/, and only if there are no errors
  front::Index* index = nullptr;
  bool with_runtime = true;  // without it, a program can be checked but not lowered
};

// Loads the file and its imports into `sources`, which must outlive the program. Null if there were errors.
std::unique_ptr<front::Program> check_program(const FrontendOptions& options, SourceProvider& provider,
                                              SourceMap& sources, Diagnostics& diagnostics);

}  // namespace nx
