#include "driver/compilation.h"

#include "backends/common/link_errors.h"
#include "driver/devices.h"
#include "driver/diagnostics_json.h"
#include "driver/messages.h"
#include "driver/runtime_setting.h"
#include "frontend/lower/lower.h"
#include "ir/text/text.h"
#include "opt/legalize/legalize.h"
#include "support/limit.h"

namespace nx {
namespace {

bool parse_text_ir(Compilation& compilation, SourceProvider& provider) {
  const SourceFile* file = read_input(compilation, provider);
  if (file != nullptr) compilation.bodies = parse_ir(*file, compilation.diagnostics);
  return compilation.bodies != nullptr;
}

}  // namespace

const SourceFile* read_input(Compilation& compilation, SourceProvider& provider) {
  const std::string& path = compilation.options.path;
  FileContents contents = provider.read_file(path);
  if (contents.status == FileContents::Status::Read) return &compilation.sources.add(path, std::move(contents.bytes));
  compilation.diagnostics.error({}, messages::kCannotReadInput, path, contents.problem);
  return nullptr;
}

bool check_input(Compilation& compilation, SourceProvider& provider, Entry entry, u32 test_index) {
  const PhaseTimer timer(compilation.times_if_wanted(), "parse and check");
  const Options& options = compilation.options;
  if (options.path.ends_with(".nxir")) return parse_text_ir(compilation, provider);

  const FrontendOptions frontend{.path = options.path,
                                 .import_dirs = options.import_dirs,
                                 .target = options.target,
                                 .entry = entry,
                                 .test_index = test_index,
                                 .check_all_std = options.check_all_std,
                                 .unchecked = options.unchecked,
                                 .warnings = options.warnings};
  SourcesWithSetting sources(provider, options);
  compilation.program = check_program(frontend, sources, compilation.sources, compilation.diagnostics);
  return compilation.program != nullptr && check_target_can_launch(compilation);
}

bool load_input(Compilation& compilation, SourceProvider& provider, Entry entry, u32 test_index) {
  if (!check_input(compilation, provider, entry, test_index)) return false;
  if (compilation.program) {
    const PhaseTimer timer(compilation.times_if_wanted(), "declare");
    const Options& options = compilation.options;
    compilation.bodies =
        lower_program(*compilation.program, compilation.sources, options.debug_info && options.level == 0);
  }
  return true;
}

void catch_input_errors(Compilation& compilation, const std::function<void()>& work) {
  try {
    work();
  } catch (const MissingRoutine& missing) {
    const std::string_view name = kRoutineNames[static_cast<size_t>(missing.routine)];
    compilation.diagnostics.error({}, messages::kMissingRoutine, compilation.options.path, name)
        .with_fix(fmt::format("define it, and add the line `routine {} @NAME`; `--emit ir` writes one", name));
  } catch (const LimitPassed& limit) {
    // The locations in text IR name files that were never loaded.
    const bool is_located = compilation.program && limit.location.file;
    const Span span = is_located ? span_at(compilation.sources[limit.location.file], limit.location) : Span{};
    compilation.diagnostics.error(span, messages::kLimitPassed, limit.what()).with_fix(std::string(limit.fix));
  }
}

std::string take_report(Compilation& compilation) {
  std::string report = std::exchange(compilation.log, {});
  const Diagnostics diagnostics = std::exchange(compilation.diagnostics, {});
  report += compilation.options.json_diagnostics
                ? diagnostics_as_json(diagnostics, compilation.sources)
                : render_diagnostics(diagnostics, compilation.sources, compilation.options.colour);
  if (compilation.options.time_passes) report += std::exchange(compilation.times, {}).render();
  return report;
}

}  // namespace nx
