#include "driver/wasm.h"

#include <filesystem>

#include "backends/wasm/backend.h"
#include "backends/wasm/conventions.h"
#include "driver/messages.h"
#include "runtime/host/wasi.h"

namespace nx {
namespace {

std::optional<wasm::LinkedModule> link_wasm(Compilation& compilation, Roots roots) {
  const CompiledProgram program = generate_code(compilation, wasm::make_backend, {.roots = roots});
  const PhaseTimer timer(compilation.times_if_wanted(), "link");
  return wasm::link(program, link_errors_of(compilation));
}

bool has_exports(const Module& module) {
  return std::ranges::any_of(module.functions, [&](const Function& function) {
    return function.linkage == Linkage::Export && !is_from_std(module, function.location);
  });
}

}  // namespace

std::optional<std::string> build_wasm(Compilation& compilation, Emit emit) {
  const Module& module = compilation.module();
  if (emit != Emit::Executable && emit != Emit::Assembly) {
    compilation.diagnostics
        .error({}, messages::kNoSuchOutput, emit == Emit::Object ? "obj" : "shared", target_name(module.target))
        .with_fix("leave --emit out: with --target wasm32-none, the module is the library");
    return std::nullopt;
  }
  const bool shows_all = emit == Emit::Assembly && !has_exports(module);
  const std::optional<wasm::LinkedModule> linked =
      link_wasm(compilation, shows_all ? Roots::Everything : Roots::Program);
  if (!linked) return std::nullopt;
  if (emit == Emit::Assembly) return wasm::write_text(*linked);
  const Bytes bytes = wasm::write_binary(*linked);
  return std::string(bytes.begin(), bytes.end());
}

// TypeScript looks for the declarations of `a.js` in `a.d.ts`, and of `a.mjs` in `a.d.mts`.
JsModulePaths js_module_paths(const std::string& output, const std::string& source) {
  const auto wasm_name = [](const std::string& path) { return std::filesystem::path(path).stem().string() + ".wasm"; };
  if (output == "-") return {output, "", wasm_name(source)};
  for (const std::string_view kind : {"", "m"}) {
    const std::string suffix = fmt::format(".d.{}ts", kind);
    if (!output.ends_with(suffix)) continue;
    const std::string script = fmt::format("{}.{}js", output.substr(0, output.size() - suffix.size()), kind);
    return {script, output, wasm_name(script)};
  }
  std::filesystem::path declarations(output);
  declarations.replace_extension(output.ends_with(".mjs") ? ".d.mts" : ".d.ts");
  return {output, declarations.string(), wasm_name(output)};
}

std::optional<JsModule> build_js_module(Compilation& compilation, std::string_view wasm_name) {
  if (!compilation.program) {
    compilation.diagnostics.error({}, messages::kNoSuchOutput, "header", "text IR");
    return std::nullopt;
  }
  if (compilation.module().target.system == System::Wasi) {
    compilation.diagnostics.error({}, messages::kNoSuchOutput, "header", "wasm32-wasi")
        .with_fix("a module that JavaScript imports is built with --target wasm32-none");
    return std::nullopt;
  }
  const std::optional<wasm::LinkedModule> linked = link_wasm(compilation, Roots::Program);
  if (!linked) return std::nullopt;
  return write_js_module(*compilation.program, *linked, wasm_name);
}

std::optional<wasm::LinkedModule> build_wasi_program(Compilation& compilation) {
  if (!check_whole_program(compilation)) return std::nullopt;
  std::optional<wasm::LinkedModule> linked = link_wasm(compilation, Roots::Program);
  if (!linked) return std::nullopt;
  for (const wasm::LinkedFunction& function : linked->imports()) {
    const wasm::ImportName name = wasm::import_name(function.name);
    if (name.module == wasm::kWasiModule && std::ranges::count(kServedWasiCalls, name.field) > 0) continue;
    link_errors_of(compilation)
        .report(function.source, messages::kImportNotServed)
        .with_fix("write the module with `nxc build`, and run it in a host that has this import");
  }
  if (compilation.diagnostics.has_errors()) return std::nullopt;
  return linked;
}

}  // namespace nx
