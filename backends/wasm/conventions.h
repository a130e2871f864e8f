// backends/wasm/conventions.h: what generated code, the runtime and the hosts agree on.
//
// Memory holds, in order: an unused zone around null, the shadow stack, the globals, and then whatever `memory.grow`
// adds for the heap. The stack holds only what needs an address; the engine keeps the rest.
#pragma once

#include <string_view>

#include "support/integers.h"

namespace nx::wasm {

inline constexpr u32 kPageBytes = 1 << 16;
// No object lies below this. So an address minus a smaller offset never wraps, and that offset may be an immediate.
inline constexpr u32 kStackLimit = kPageBytes;
inline constexpr u32 kStackTop = kStackLimit + (8 << 20);
inline constexpr u32 kStackAlignment = 16;

// The only global. After a trap it is below kStackLimit if the stack overflowed.
inline constexpr std::string_view kStackPointerExport = "__stack_pointer";
inline constexpr std::string_view kMemoryExport = "memory";
inline constexpr std::string_view kStartExport = "_start";

// An extern function is imported from "env", unless its name starts with one of these.
inline constexpr std::string_view kWasiPrefix = "_wasi_";
inline constexpr std::string_view kWasiModule = "wasi_snapshot_preview1";
inline constexpr std::string_view kHostPrefix = "_nx_";  // served by the ES module
inline constexpr std::string_view kHostModule = "nx";
inline constexpr std::string_view kUserModule = "env";
// A call to the extern function of this name is that instruction.
inline constexpr std::string_view kMemoryGrow = "_wasm_memory_grow";

}  // namespace nx::wasm
