// runtime/host/vulkan/glslang.cpp: runs glslangValidator once for each kernel.
#include "runtime/host/vulkan/glslang.h"

#include <fcntl.h>

#include <fstream>

#include "runtime/host/process.h"
#include "runtime/host/temporary.h"
#include "runtime/messages.h"

namespace nx::vulkan {

std::optional<std::vector<std::string>> compile_glsl(const Shader& shader, Diagnostics& diagnostics) {
  const std::string tool = "glslangValidator";
  if (!is_program_installed(tool)) {
    diagnostics.error({}, messages::kNoVulkan, "`glslangValidator` is not installed")
        .with_fix("install it (Debian's package is `glslang-tools`), or use --device vulkan");
    return std::nullopt;
  }
  const TemporaryFolder folder;
  const std::string source = folder.path_of("kernels.comp");
  const std::string output = folder.path_of("kernel.spv");
  std::ofstream(source) << shader.code;
  std::vector<std::string> modules;
  for (const EntryPoint& entry : shader.entries) {
    const std::vector<std::string> command{tool,
                                           "--target-env",
                                           "vulkan1.1",
                                           fmt::format("-DNX_KERNEL={}", entry.kernel.index),
                                           "--source-entrypoint",
                                           "main",
                                           "-e",
                                           entry.name,
                                           "-o",
                                           output,
                                           source};
    const ChildResult result = run_tool(command, Capture::Everything);
    const Descriptor file(open(output.c_str(), O_RDONLY | O_CLOEXEC));
    if (result.status == 0 && read_all(file.number(), modules.emplace_back())) continue;
    diagnostics.error({}, messages::kShaderRefused, "vulkan-glsl", result.output).with_fix("use --device vulkan");
    return std::nullopt;
  }
  return modules;
}

}  // namespace nx::vulkan
