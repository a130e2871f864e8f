// driver/build.h: the files that the compiler writes.
#pragma once

#include "backends/common/link_errors.h"
#include "driver/pipeline.h"

namespace nx {

enum class Emit : u8 { Executable, Binary, Object, Shared, Header, Assembly, Ir, Html };

// `load_input`, with the entry and the runtime's setting that this output needs.
bool load_for_output(Compilation& compilation, SourceProvider& provider, Emit emit);

// `load_input` for an executable that runs outside this process, with the C library if it needs that.
bool load_for_executable(Compilation& compilation, SourceProvider& provider, Entry entry, u32 test_index = 0);

// The bytes of the file. Nothing after an error. The header of a WebAssembly module is two files: see wasm.h.
std::optional<std::string> build_output(Compilation& compilation, Emit emit);

// Text IR after the named passes and no others, on each function, callees first.
std::string run_named_passes(Compilation& compilation, std::span<const std::string> passes);

// A whole program, for an executable or the loader. Nothing after an error.
std::optional<Object> build_program_object(Compilation& compilation);

inline LinkErrors link_errors_of(Compilation& compilation) {
  return {compilation.diagnostics, compilation.sources, compilation.module()};
}

// Reports a target that has none, and then gives null.
BackendFactory require_backend(Compilation& compilation);
// Reports a module that has no `start`.
bool check_whole_program(Compilation& compilation);

}  // namespace nx
