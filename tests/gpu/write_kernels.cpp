// write_kernels FOLDER PROGRAM...: writes, in every GPU language, the kernels that each program launches and those of
// `nxc conform`, as FOLDER/NAME.TARGET. `nxc build` leaves out generic kernels and those of std/.
#include <fmt/core.h>

#include <filesystem>

#include "backends/messages.h"
#include "driver/files.h"
#include "driver/outputs.h"
#include "driver/shaders.h"
#include "frontend/lower/lower.h"
#include "tools/conform/device_kernels.h"

namespace nx {
namespace {

// A language without f64 gets no file of kernels that need it.
bool write_in_every_language(const BodyProvider& kernels, const std::string& stem) {
  for (const GpuLanguage& language : gpu_languages()) {
    Compilation compilation{Options{}};
    const std::optional<Shader> shader = build_shader(compilation, kernels, language.target);
    if (!shader && compilation.diagnostics.all().back().code == messages::kNoF64InGpuLanguage.code) continue;
    const std::string path = fmt::format("{}.{}", stem, language.target);
    if (shader && write_output(path, shader->code, FileMode::Plain, compilation.diagnostics)) continue;
    fmt::print(stderr, "{}: {}", path, take_report(compilation));
    return false;
  }
  return true;
}

bool write_launched_kernels(const std::filesystem::path& folder, const std::filesystem::path& program) {
  Compilation compilation{Options{.path = program}};
  DiskSources disk;
  const bool is_checked = check_input(compilation, disk, Entry::Main);
  fmt::print(stderr, "{}", take_report(compilation));
  return is_checked &&
         write_in_every_language(*lower_kernels(*compilation.program, compilation.sources), folder / program.stem());
}

bool write_conform_kernels(const std::filesystem::path& folder) {
  std::vector<OpInfo> rows;
  for (const Op op : all_ops()) rows.push_back(op_info(op));
  const auto [plain, with_f64] = conform::device_batches(rows);
  return write_in_every_language(conform::RecordKernels(plain), folder / "conform") &&
         write_in_every_language(conform::RecordKernels(with_f64), folder / "conform_f64");
}

}  // namespace
}  // namespace nx

int main(int count, char** words) {
  if (count < 2) return 2;
  const auto write = [&](const char* program) { return nx::write_launched_kernels(words[1], program); };
  return nx::write_conform_kernels(words[1]) && std::all_of(words + 2, words + count, write) ? 0 : 1;
}
