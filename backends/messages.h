// backends/messages.h: what can still go wrong once a program has been checked.
#pragma once

#include "support/diagnostics.h"

namespace nx::messages {

inline constexpr Message kDataOutOfReach{"data-out-of-reach",
                                         "`{}` lies more than 2 GiB from the code, behind other large globals"};
inline constexpr Message kExternInExecutable{"extern-in-executable",
                                             "`{}` is extern, and a static executable has nothing to define it"};
inline constexpr Message kReservedExport{"reserved-export", "every WebAssembly module has its own export named `{}`"};
inline constexpr Message kExternVariableInWasm{"extern-variable-in-wasm",
                                               "`{}` is extern, and a WebAssembly module cannot import a variable"};
inline constexpr Message kWasmDataTooLarge{"wasm-data-too-large",
                                           "with `{}`, the globals of this WebAssembly module pass 2 GiB"};
inline constexpr Message kTooManyWasmParams{"too-many-wasm-params",
                                            "`{}` takes more than the 1,000 values that WebAssembly engines allow"};
inline constexpr Message kWasmFunctionTooLarge{
    "wasm-function-too-large", "`{}` is larger than WebAssembly engines allow: 7 MB of code, or 50,000 locals"};
inline constexpr Message kTooManyWasmFunctions{
    "too-many-wasm-functions",
    "`{}` is one more than WebAssembly engines allow: 100,000 imports, 100,000 exports, or a million functions"};
inline constexpr Message kNotInGpuLanguage{"not-in-gpu-language", "`{}`{} cannot be expressed in {}"};
inline constexpr Message kNoF64InGpuLanguage{"no-f64-in-gpu-language", "this uses f64, which {} does not have"};
inline constexpr Message kNoStagesInGpuLanguage{"no-stages-in-gpu-language", "a stage cannot be expressed in {}"};
inline constexpr Message kUnknownTexture{"unknown-texture",
                                         "which texture or sampler this reads must be known at compile time"};
inline constexpr Message kUnknownPort{"unknown-port", "this `{}` fits no port of the stage"};
inline constexpr Message kKernelTooLarge{"kernel-too-large", "with this call inlined, the kernel is too large"};
inline constexpr Message kKernelTooDeep{"kernel-too-deep",
                                        "branches and loops nest deeper here than the {} levels that {} allows"};
inline constexpr Message kBeyondSpirv{"beyond-spirv", "{} has more than the {} {} that SPIR-V allows"};

}  // namespace nx::messages
