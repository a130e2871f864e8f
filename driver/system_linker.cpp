#include "driver/system_linker.h"

#include <cstdlib>
#include <sstream>

#include "driver/files.h"
#include "driver/messages.h"
#include "driver/outputs.h"
#include "runtime/host/compute/standalone.h"
#include "runtime/host/process.h"
#include "runtime/host/temporary.h"

namespace nx {
namespace {

std::string c_compiler_for(const Target& target) {
  if (const char* chosen = std::getenv("NXC_CC")) return chosen;
  return target.arch == Arch::Riscv ? "riscv64-linux-gnu-gcc" : "cc";
}

void add_library_options(std::vector<std::string>& command, const Options& options) {
  for (const std::string& folder : options.library_dirs) {
    // The result finds its libraries where the build did, as `nxc run` would.
    std::error_code unknown_folder;
    const std::string path = std::filesystem::absolute(folder, unknown_folder);
    command.push_back("-L" + path);
    // The loader would read these as a list, or as a variable, and search folders that nobody named.
    if (path.find_first_of(":$") != std::string::npos) continue;
    command.insert(command.end(), {"-Xlinker", "-rpath", "-Xlinker", path});
  }
  for (const std::string& name : options.libraries) command.push_back("-l" + name);
}

}  // namespace

std::optional<std::string> link_with_c_compiler(Compilation& compilation, std::string_view object, Linked kind) {
  const Target& target = compilation.module().target;
  Diagnostics& diagnostics = compilation.diagnostics;
  const std::string compiler = c_compiler_for(target);
  if (!is_program_installed(compiler)) {
    diagnostics.error({}, messages::kNoCCompiler, compiler)
        .with_fix(fmt::format("install the package {}, or name a compiler in NXC_CC",
                              target.arch == Arch::Riscv ? "gcc-riscv64-linux-gnu" : "gcc"));
    return std::nullopt;
  }
  const TemporaryFolder folder;
  const std::string input = folder.path_of("program.o");
  const std::string output = folder.path_of("program");
  if (!write_output(input, object, FileMode::Plain, diagnostics)) return std::nullopt;

  std::vector<std::string> command{compiler, input, "-o", output, "-pthread"};
  if (kind == Linked::SharedLibrary) command.emplace_back("-shared");
  // So that it runs under QEMU, on a machine that has no RISC-V libraries where a loader would look.
  if (kind == Linked::Executable && target.arch == Arch::Riscv) command.emplace_back("-static");
  if (compilation.options.has_launcher) {
    const std::string archive = folder.path_of("launcher.a");
    if (!write_output(archive, launcher_archive(), FileMode::Plain, diagnostics)) return std::nullopt;
    // The C++ library goes by its run-time name, which is there without a C++ compiler too.
    command.insert(command.end(),
                   {archive, "-Wl,--gc-sections,--exclude-libs=launcher.a", "-l:libstdc++.so.6", "-lm", "-ldl"});
  }
  add_library_options(command, compilation.options);
  const ChildResult linked = folder.run_tool(command);
  FileContents result = DiskSources().read_file(output);
  if (linked.status == 0 && result.status == FileContents::Status::Read) return std::move(result.bytes);
  Diagnostic& error = diagnostics.error({}, messages::kLinkFailed, compiler);
  error.with_fix("name each library with -l, and its folder with -L");
  std::istringstream lines(linked.output);
  for (std::string line; std::getline(lines, line);) error.with_note({}, line);
  return std::nullopt;
}

}  // namespace nx
