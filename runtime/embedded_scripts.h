// runtime/embedded_scripts.h: the JavaScript of runtime/host, which the build puts inside the compiler.
#pragma once

namespace nx {

extern const char kWasiRunnerScript[];   // wasi_runner.cjs
extern const char kBindingsScript[];     // bindings.mjs
extern const char kGpuBindingsScript[];  // gpu_bindings.mjs
extern const char kWebGpuHostScript[];   // webgpu_host.cjs

}  // namespace nx
