// driver/header/js_module.h: an ES module that loads a wasm32-none module, and its TypeScript declarations.
#pragma once

#include "backends/wasm/link.h"
#include "frontend/check/program.h"

namespace nx {

struct JsModule {
  std::string script;
  std::string declarations;
};

// The script looks for the file `wasm_name` beside itself.
JsModule write_js_module(const front::Program& program, const wasm::LinkedModule& linked, std::string_view wasm_name);

}  // namespace nx
