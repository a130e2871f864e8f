// driver/wasm.h: what the compiler writes and runs for the WebAssembly targets.
#pragma once

#include "driver/build.h"
#include "driver/header/js_module.h"

namespace nx {

// The module, in the binary or the text format. Nothing after an error.
std::optional<std::string> build_wasm(Compilation& compilation, Emit emit);

// The files of `--emit header`, for an output of this path.
struct JsModulePaths {
  std::string script;
  std::string declarations;  // empty when the script goes to stdout
  std::string wasm_name;     // without a folder
};
JsModulePaths js_module_paths(const std::string& output, const std::string& source);

// Nothing after an error.
std::optional<JsModule> build_js_module(Compilation& compilation, std::string_view wasm_name);

// A program that `nxc run` can serve. Nothing after an error.
std::optional<wasm::LinkedModule> build_wasi_program(Compilation& compilation);

}  // namespace nx
