#include "tools/fuzz/batch.h"

#include "driver/files.h"
#include "tools/fuzz/launches.h"
#include "tools/fuzz/preludes.h"

namespace nx::fuzz {
namespace {

struct TextSource : DiskSources {
  explicit TextSource(std::string text) : text(std::move(text)) {}
  FileContents read_file(const std::string& path) override {
    return {.status = FileContents::Status::Read, .bytes = text, .identity = path};
  }

  std::string text;
};

// The same bodies, with `after_trap`, if there is one, as the trap routine.
class TrapCatcher : public BodyProvider {
 public:
  explicit TrapCatcher(const BodyProvider& bodies) : bodies_(bodies), module_(bodies.module()) {
    for (const FuncId id : module_.functions.ids()) {
      if (module_.name_of(id).ends_with("after_trap")) module_.routines[static_cast<size_t>(Routine::Trap)] = id;
    }
  }

  const Module& module() const override { return module_; }
  std::unique_ptr<BodyLoader> make_loader() const override { return bodies_.make_loader(); }

 private:
  const BodyProvider& bodies_;
  Module module_;
};

std::string prelude_for(Subject subject, std::string_view driver) {
  return fmt::format("import \"std/mem.nx\"\n{}{}{}", driver, kPrelude,
                     subject == Subject::Kernel ? kKernelPrelude : "");
}

}  // namespace

std::string batch_source(std::span<const Program> programs) {
  std::string text = prelude_for(programs[0].subject, kBatchDriver);
  std::string mains;
  for (const Program& program : programs) {
    text += program.text;
    mains += program.prefix + "main, ";
  }
  return text + fmt::format("const PROGRAMS: [{}]func() = [{}]\n", programs.size(), mains);
}

std::string standalone_source(const Program& program) {
  return fmt::format("{}func main() {{ {}main() }}\n{}", prelude_for(program.subject, kStandaloneDriver),
                     program.prefix, program.text);
}

CheckedSource::CheckedSource(Subject subject, const Options& options, std::string text)
    : subject_(subject), compilation_{options} {
  compilation_.options.path = "fuzz.nx";
  TextSource source(std::move(text));
  if (!load_input(compilation_, source, Entry::Main)) errors_ = take_report(compilation_);
}

ChildResult CheckedSource::reference(u64 most_branches) {
  if (subject_ == Subject::Kernel) return run_on_reference_device(compilation_, most_branches);
  return run_in_interpreter(TrapCatcher(*compilation_.bodies), most_branches);
}

ChildResult CheckedSource::compiled(u32 level) {
  if (subject_ == Subject::Kernel) return run_on_chosen_device(compilation_, level);
  Options options = compilation_.options;
  options.level = level;
  return run_isolated(options, Engine::Compiled, [&](Compilation& compilation) {
    compilation.bodies = std::make_unique<TrapCatcher>(*compilation_.bodies);
    return true;
  });
}

}  // namespace nx::fuzz
