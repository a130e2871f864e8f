// runtime/host/vulkan/glslang.h: GLSL to SPIR-V, by Khronos's compiler.
#pragma once

#include "ir/device/shader.h"
#include "support/diagnostics.h"

namespace nx::vulkan {

// A module for each entry point. Nothing after an error.
std::optional<std::vector<std::string>> compile_glsl(const Shader& shader, Diagnostics& diagnostics);

}  // namespace nx::vulkan
