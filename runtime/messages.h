// runtime/messages.h: why a compiled program could not be started.
#pragma once

#include "support/diagnostics.h"

namespace nx::messages {

inline constexpr Message kLibraryNotLoaded{"library-not-loaded", "cannot load the library `{}`: {}"};
inline constexpr Message kExternNotFound{"extern-not-found", "no loaded library defines `{}`"};
inline constexpr Message kNoMemoryForImage{"no-memory-for-image", "cannot map the program's {} bytes: {}"};
inline constexpr Message kCannotStartNode{"cannot-start-node", "cannot start `node`, which runs WebAssembly: {}"};
inline constexpr Message kNoQemu{"no-qemu", "running code for {} needs `{}`, which is not installed"};
inline constexpr Message kCannotStartQemu{"cannot-start-qemu", "cannot start `{}`: {}"};
inline constexpr Message kNoMemoryThere{"no-memory-there", "QEMU's board has no memory at {:#x}, only from {:#x} on"};
inline constexpr Message kNoComputeDevice{"no-compute-device", "cannot open a device for {}: {}"};
inline constexpr Message kNoWebGpu{"no-webgpu", "cannot open a WebGPU device: {}"};
inline constexpr Message kShaderRefused{"shader-refused", "the device `{}` refuses the kernels: {}"};
inline constexpr Message kNoVulkan{"no-vulkan", "cannot open a Vulkan device: {}"};
inline constexpr Message kDriverCutsLoops{
    "driver-cuts-loops", "the Vulkan device `{}` silently ends a thread's loops after 65,535 iterations"};

}  // namespace nx::messages
