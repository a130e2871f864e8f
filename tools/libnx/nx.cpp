// tools/libnx/nx.cpp: the C API. No exception leaves it.
#include "tools/libnx/nx.h"

#include <deque>
#include <map>

#include "driver/build.h"
#include "driver/files.h"
#include "driver/messages.h"
#include "driver/run.h"
#include "runtime/host/loader.h"
#include "support/check.h"

struct NxModule {
  struct Export {
    nx::u64 address = 0;
    bool is_function = false;
  };

  std::optional<nx::LoadedImage> image;
  std::map<std::string, Export, std::less<>> exports;
  std::string report;
  std::vector<NxDiagnostic> diagnostics;
  std::deque<std::string> texts;  // that the diagnostics point into
};

namespace nx {
namespace {

class SourceInMemory : public DiskSources {
 public:
  SourceInMemory(std::string path, std::string_view text) : path_(std::move(path)), text_(text) {}

  FileContents read_file(const std::string& path) override {
    if (path != path_) return DiskSources::read_file(path);
    return {FileContents::Status::Read, std::string(text_), path};
  }

 private:
  std::string path_;
  std::string_view text_;
};

// Gives what is wrong with it, or nothing.
std::string apply_library_option(Options& options, std::string_view word) {
  const std::string value(word.substr(std::min<size_t>(word.size(), 2)));
  if (word == "-O0" || word == "-O1" || word == "-O2") {
    options.level = static_cast<u32>(word[2] - '0');
  } else if (word == "--unchecked") {
    options.unchecked = true;
  } else if (word == "--verify") {
    options.verify = true;
  } else if (word.starts_with("--cpu=")) {
    return apply_cpu(options.target, word.substr(word.find('=') + 1));
  } else if (!value.empty() && (word.starts_with("-I") || word.starts_with("-l") || word.starts_with("-L"))) {
    (word[1] == 'I' ? options.import_dirs : word[1] == 'l' ? options.libraries : options.library_dirs).push_back(value);
  } else {
    return "it is unknown";
  }
  return "";
}

bool apply_library_options(Compilation& compilation, const char* const* words) {
  compilation.options.target.features = host_features();
  for (; words != nullptr && *words != nullptr; ++words) {
    const std::string problem = apply_library_option(compilation.options, *words);
    if (!problem.empty()) compilation.diagnostics.error({}, messages::kWrongOption, *words, problem);
  }
  return !compilation.diagnostics.has_errors();
}

void load_module(NxModule& module, Compilation& compilation, std::string_view source) {
  SourceInMemory sources(compilation.options.path, source);
  if (!load_for_output(compilation, sources, Emit::Shared) || !check_runs_here(compilation)) return;
  const BackendFactory backend = backend_for(compilation.module().target);
  const Object object = make_object(compilation.module(), generate_code(compilation, backend, {Roots::Library}));
  const Libraries libraries{compilation.options.libraries, compilation.options.library_dirs};
  module.image = load_image(object, libraries, link_errors_of(compilation));
  if (!module.image) return;
  for (const SymbolId id : object.symbols.ids()) {
    const Symbol& symbol = object.symbols[id];
    if (symbol.linkage != Linkage::Export) continue;
    module.exports[symbol.name] = {symbol_address(object, module.image->layout, id), symbol.is_function};
  }
}

void keep_diagnostics(NxModule& module, const Compilation& compilation) {
  module.report = render_diagnostics(compilation.diagnostics, compilation.sources);
  const auto keep = [&](std::string_view text) { return module.texts.emplace_back(text).c_str(); };
  for (const Diagnostic* diagnostic : sorted_diagnostics(compilation.diagnostics)) {
    const SourceFile* file = diagnostic->span.file ? &compilation.sources[diagnostic->span.file] : nullptr;
    const Location place = file != nullptr ? file->locate(diagnostic->span.begin) : Location{};
    module.diagnostics.push_back({diagnostic->severity == Severity::Error, keep(diagnostic->code),
                                  keep(diagnostic->text), keep(diagnostic->fix),
                                  keep(file != nullptr ? file->path() : ""), place.line, place.column});
  }
}

u64 find_export(const NxModule* module, const char* name, bool is_function) {
  if (module == nullptr || name == nullptr) return 0;
  const auto found = module->exports.find(name);
  return found != module->exports.end() && found->second.is_function == is_function ? found->second.address : 0;
}

}  // namespace
}  // namespace nx

const char* nx_version() { return NX_VERSION; }

NxModule* nx_compile(const char* name, const char* source, size_t size, const char* const* options) try {
  auto module = std::make_unique<NxModule>();
  nx::Compilation compilation{{.path = name != nullptr ? name : "input.nx"}};
  try {
    const std::string_view text = source != nullptr ? std::string_view(source, size) : "";
    if (nx::apply_library_options(compilation, options)) {
      nx::catch_input_errors(compilation, [&] { nx::load_module(*module, compilation, text); });
    }
  } catch (const nx::InternalError& error) {
    compilation.diagnostics.error({}, nx::messages::kInternalError, error.message);
  }
  nx::keep_diagnostics(*module, compilation);
  return module.release();
} catch (const std::exception&) {
  return nullptr;
}

bool nx_ok(const NxModule* module) { return module != nullptr && module->image; }

const char* nx_report(const NxModule* module) {
  return module != nullptr ? module->report.c_str() : "nxc: error: out of memory\n";
}

const NxDiagnostic* nx_diagnostic(const NxModule* module, size_t index) {
  return module != nullptr && index < module->diagnostics.size() ? &module->diagnostics[index] : nullptr;
}

NxFunction nx_function(const NxModule* module, const char* name) {
  return reinterpret_cast<NxFunction>(nx::find_export(module, name, true));
}

void* nx_variable(const NxModule* module, const char* name) {
  return reinterpret_cast<void*>(nx::find_export(module, name, false));
}

void nx_free(NxModule* module) { delete module; }
