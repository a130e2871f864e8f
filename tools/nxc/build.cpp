// tools/nxc/build.cpp: `nxc build`.
#include "driver/depfile.h"
#include "driver/files.h"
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

bool write_depfile(const std::string& path, const std::string& output, const DiskSources& disk,
                   Diagnostics& diagnostics) {
  if (path.empty()) return true;
  const std::optional<std::string> rule = dependency_rule(output, disk.paths(), diagnostics);
  return rule && disk.check_not_input(path, diagnostics) && write_output(path, *rule, FileMode::Plain, diagnostics);
}

bool write_js_files(Compilation& compilation, const DiskSources& disk, const std::string& output) {
  Diagnostics& diagnostics = compilation.diagnostics;
  const JsModulePaths paths = js_module_paths(output, compilation.options.path);
  if (!disk.check_not_input(paths.script, diagnostics) || !disk.check_not_input(paths.declarations, diagnostics))
    return false;
  const std::optional<JsModule> module = build_js_module(compilation, paths.wasm_name);
  return module && write_output(paths.script, module->script, FileMode::Plain, diagnostics) &&
         (paths.declarations.empty() ||
          write_output(paths.declarations, module->declarations, FileMode::Plain, diagnostics));
}

}  // namespace

int command_build(const CommandLine& line) {
  const std::string path = line.output.empty() ? default_output(line) : line.output;
  const bool is_wasm = line.options.target.arch == Arch::Wasm;
  const FileMode mode = line.emit == Emit::Executable && !is_wasm && line.options.target.arch != Arch::Gpu
                            ? FileMode::Executable
                            : FileMode::Plain;
  return with_compilation(line.options, [&](Compilation& compilation) {
    DiskSources disk;
    if (!load_for_output(compilation, disk, line.emit)) return kInputError;
    if (!disk.check_not_input(path, compilation.diagnostics)) return kInputError;
    if (is_wasm && line.emit == Emit::Header) return write_js_files(compilation, disk, path) ? kSuccess : kInputError;
    const std::optional<std::string> bytes = build_output(compilation, line.emit);
    if (!bytes || !write_depfile(line.depfile, path, disk, compilation.diagnostics)) return kInputError;
    return write_output(path, *bytes, mode, compilation.diagnostics) ? kSuccess : kInputError;
  });
}

}  // namespace nx
