// backends/wasm/backend.h: the WebAssembly back end. A function's bytes are its entry in the code section, without
// the size in front, and with a gap at each relocation; link.h joins them.
#pragma once

#include "backends/common/backend.h"

namespace nx::wasm {

std::unique_ptr<Backend> make_backend(const Module& module, const BackendOptions& options);

}  // namespace nx::wasm
