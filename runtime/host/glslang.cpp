// runtime/host/glslang.cpp: runs glslangValidator once for each kernel.
#include "runtime/host/glslang.h"

#include <fcntl.h>

#include <fstream>

#include "runtime/host/process.h"
#include "runtime/host/temporary.h"
#include "runtime/host/vulkan/vulkan.h"

namespace nx {
namespace {

constexpr const char* kGlslang = "glslangValidator";
constexpr const char* kGlslangIsMissing = "`glslangValidator` is not installed";

// Makes a module for each entry point. Gives the compiler's output if it refuses one.
std::optional<std::string> compile_glsl(const Shader& shader, std::vector<std::string>& modules) {
  const TemporaryFolder folder;
  const std::string source = folder.path_of("kernels.comp");
  const std::string output = folder.path_of("kernel.spv");
  std::ofstream(source) << shader.code;
  for (const EntryPoint& entry : shader.entries) {
    const std::vector<std::string> command{kGlslang,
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
    const ChildResult result = folder.run_tool(command);
    const Descriptor file(open(output.c_str(), O_RDONLY | O_CLOEXEC));
    if (result.status != 0 || !read_all(file.number(), modules.emplace_back())) return result.output;
  }
  return std::nullopt;
}

}  // namespace

OpenedDevice open_vulkan_glsl(Shader shader) {
  if (!is_program_installed(kGlslang)) {
    return {Complaint(messages::kNoVulkan, kGlslangIsMissing)
                .with_fix("install it (Debian's package is `glslang-tools`), or use --device vulkan")};
  }
  std::vector<std::string> modules;
  if (const std::optional<std::string> log = compile_glsl(shader, modules))
    return {Complaint(messages::kShaderRefused, "vulkan-glsl", *log).with_fix("use --device vulkan")};
  return open_vulkan_modules(std::move(shader), std::move(modules));
}

DeviceList list_vulkan_glsl_devices() {
  return is_program_installed(kGlslang) ? list_vulkan_devices() : DeviceList{.problem = kGlslangIsMissing};
}

}  // namespace nx
