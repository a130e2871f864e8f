#include "tools/fuzz/batch.h"

#include "driver/files.h"

namespace nx::fuzz {
namespace {

// What generated programs call, apart from `show`.
constexpr std::string_view kPrelude = R"(struct Pair<A, B> { f0: A, f1: B }
func same<T>(x: T) -> T { return x }
func spare<T>() -> *T { return new<T>() }
func show_float(x: f64) { show(if x != x { 1 } else { bitcast<u64>(x) }) }
@noinline func show_all<S>(items: S) { for i in 0..items.len { show(items[i] as u64) } }
@noinline func show_floats<S>(items: S) { for i in 0..items.len { show_float(items[i] as f64) } }
@noinline func noise<S, T>(seed: u64) -> S {
  var items: S
  for i in 0..items.len { items[i] = (((seed + i as u64) * 0x9E37_79B9_7F4A_7C15) as i64 >> seed % 8 * 8) as T }
  return items
}
)";

// `after_trap` takes the place of the runtime's `trap`. It goes on with the next program, and so never returns.
constexpr std::string_view kBatchDriver = R"(import "std/os.nx"
var checksum: u64
var next: i64
var handler: func(u64)
@noinline func show(x: u64) { __volatile_store(&checksum, rotl(__volatile_load(&checksum), 7) * 31 + x + 1) }
@noinline func report(site: u64) {
  println("{:x} {:x}", __volatile_load(&checksum), site)
  __volatile_store(&checksum, 0)
}
@noinline func after_trap(site: u64) {
  report(site)
  main()
}
@noinline func main() {
  handler = after_trap
  while __volatile_load(&next) < PROGRAMS.len {
    let program = PROGRAMS[__volatile_load(&next)]
    __volatile_store(&next, __volatile_load(&next) + 1)
    program()
    report(0)
  }
  exit(0)
}
)";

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

}  // namespace

std::string batch_source(std::span<const Program> programs) {
  std::string text = "import \"std/mem.nx\"\n" + std::string(kBatchDriver) + std::string(kPrelude);
  std::string mains;
  for (const Program& program : programs) {
    text += program.text;
    mains += program.prefix + "main, ";
  }
  return text + fmt::format("const PROGRAMS: [{}]func() = [{}]\n", programs.size(), mains);
}

std::string standalone_source(const Program& program) {
  return fmt::format(
      "import \"std/mem.nx\"\n{}@noinline func show(x: u64) {{ println(\"{{:x}}\", x) }}\nfunc main() {{ {}main() "
      "}}\n{}",
      kPrelude, program.prefix, program.text);
}

CheckedSource::CheckedSource(const Options& options, std::string text) : compilation_{options} {
  compilation_.options.path = "fuzz.nx";
  TextSource source(std::move(text));
  if (!load_input(compilation_, source, Entry::Main)) errors_ = take_report(compilation_);
}

ChildResult CheckedSource::reference(u64 most_branches) const {
  return run_in_interpreter(TrapCatcher(*compilation_.bodies), most_branches);
}

ChildResult CheckedSource::compiled(u32 level) const {
  Options options = compilation_.options;
  options.level = level;
  return run_isolated(options, Engine::Compiled, [&](Compilation& compilation) {
    compilation.bodies = std::make_unique<TrapCatcher>(*compilation_.bodies);
    return true;
  });
}

}  // namespace nx::fuzz
