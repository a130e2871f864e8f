// driver/header/gpu_bindings.h: describes a shader's kernels for people who bring their own host. See docs/gpu.md.
#pragma once

#include "ir/device/shader.h"
#include "ir/module.h"

namespace nx {

std::string write_bindings_json(const Module& module, const Shader& shader);
// The same as `kernels`, and for WGSL also the shader and the functions that launch it.
std::string write_bindings_module(const Module& module, const Shader& shader, std::string_view language);

}  // namespace nx
