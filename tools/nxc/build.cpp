// tools/nxc/build.cpp: `nxc build`.
#include "driver/depfile.h"
#include "driver/files.h"
#include "driver/outputs.h"
#include "driver/wasm.h"
#include "tools/nxc/command_line.h"

namespace nx {
namespace {

// Text goes to stdout. Any other output gets its source's name, in the current folder.
std::string default_output(const CommandLine& line) {
  const std::string name = line.options.path.substr(line.options.path.rfind('/') + 1);
  const size_t dot = name.rfind('.');
  const std::string stem = dot == 0 ? name : name.substr(0, dot);
  if (line.emit == Emit::Executable && line.options.target.arch == Arch::Wasm) return stem + ".wasm";
  if (line.emit == Emit::Executable && line.options.target.arch == Arch::Gpu)
    return stem + "." + line.options.gpu_language;
  if (line.emit == Emit::Binary) return stem + ".bin";
  if (line.emit == Emit::Object) return stem + ".o";
  if (line.emit == Emit::Shared) return "lib" + stem + ".so";
  if (line.emit == Emit::Executable) return stem == name ? name + ".out" : stem;
  return "-";
}

// None after an error.
std::vector<Output> build_outputs(Compilation& compilation, Emit emit, const std::string& path) {
  const Arch arch = compilation.options.target.arch;
  std::vector<Output> outputs;
  if (arch == Arch::Wasm && emit == Emit::Header) {
    const JsModulePaths paths = js_module_paths(path, compilation.options.path);
    std::optional<JsModule> module = build_js_module(compilation, paths.wasm_name);
    if (module) outputs.push_back({paths.script, std::move(module->script)});
    if (module && !paths.declarations.empty()) outputs.push_back({paths.declarations, std::move(module->declarations)});
  } else if (std::optional<std::string> bytes = build_output(compilation, emit)) {
    const bool is_program = emit == Emit::Executable && arch != Arch::Wasm && arch != Arch::Gpu;
    outputs.push_back({path, std::move(*bytes), is_program ? FileMode::Executable : FileMode::Plain});
  }
  return outputs;
}

// With every file that `-l` may mean in a folder of `-L`.
std::vector<std::string> all_inputs(const DiskSources& disk, const Options& options) {
  std::vector<std::string> inputs(disk.paths().begin(), disk.paths().end());
  for (const std::string& folder : options.library_dirs) {
    for (const std::string& name : options.libraries) {
      for (const char* kind : {"so", "a"}) inputs.push_back(fmt::format("{}/lib{}.{}", folder, name, kind));
    }
  }
  return inputs;
}

}  // namespace

int command_build(const CommandLine& line) {
  const std::string path = line.output.empty() ? default_output(line) : line.output;
  return with_compilation(line.options, [&](Compilation& compilation) {
    DiskSources disk;
    if (!load_for_output(compilation, disk, line.emit)) return kInputError;
    std::vector<Output> outputs = build_outputs(compilation, line.emit, path);
    if (outputs.empty()) return kInputError;
    if (!line.depfile.empty()) {
      std::optional<std::string> rule = dependency_rule(path, disk.paths(), compilation.diagnostics);
      if (!rule) return kInputError;
      outputs.push_back({line.depfile, std::move(*rule)});
    }
    return write_outputs(outputs, all_inputs(disk, line.options), compilation.diagnostics) ? kSuccess : kInputError;
  });
}

}  // namespace nx
