#include "driver/run.h"

#include <unistd.h>

#include "driver/build.h"
#include "driver/devices.h"
#include "driver/messages.h"
#include "driver/native.h"
#include "driver/optimized_bodies.h"
#include "driver/pipeline.h"
#include "driver/wasm.h"
#include "ir/interp/machine.h"
#include "runtime/host/loader.h"
#include "runtime/host/node.h"
#include "runtime/host/process.h"
#include "runtime/host/qemu.h"
#include "runtime/host/run_in_process.h"

namespace nx {
namespace {

void print_report(Compilation& compilation) { write_all(STDERR_FILENO, take_report(compilation)); }

void run_on_host(Compilation& compilation, const Object& object, std::span<const std::string> arguments) {
  const Libraries libraries{compilation.options.libraries, compilation.options.library_dirs};
  const std::optional<LoadedImage> image = load_image(object, libraries, link_errors_of(compilation));
  const std::optional<KernelDevice> kernels = image ? open_device(compilation) : std::nullopt;
  if (!kernels) return;
  print_report(compilation);
  const SymbolId start = object.function_symbols[compilation.module().routine(Routine::Start)];
  std::optional<Launcher> launcher;
  if (kernels->device) launcher.emplace(*kernels->device, compilation.options.time_kernels);
  run_in_process(symbol_address(object, image->layout, start), arguments, launcher ? &*launcher : nullptr,
                 compilation.diagnostics);
}

std::optional<int> run_wasi(Compilation& compilation, std::span<const std::string> arguments) {
  if (const std::optional<wasm::LinkedModule> module = build_wasi_program(compilation)) {
    print_report(compilation);
    run_under_node(*module, arguments, compilation.diagnostics);
  }
  return std::nullopt;
}

std::optional<int> run_emulated(Compilation& compilation, std::span<const std::string> arguments) {
  const std::optional<std::string> executable = build_executable(compilation);
  if (!executable) return std::nullopt;
  print_report(compilation);
  const QemuMachine machine{compilation.module().target, compilation.options.vlen, compilation.options.board};
  return run_under_qemu(machine, *executable, arguments, compilation.diagnostics);
}

std::optional<int> run_compiled(Compilation& compilation, std::span<const std::string> arguments) {
  if (compilation.module().target.arch == Arch::Riscv) return run_emulated(compilation, arguments);
  if (compilation.module().target.system == System::Wasi) return run_wasi(compilation, arguments);
  const std::optional<Object> object = build_program_object(compilation);
  if (object && check_runs_here(compilation)) run_on_host(compilation, *object, arguments);
  return std::nullopt;
}

// What the program printed before its fault shows how it got there. Text IR may lack the function.
void flush_after_fault(const Module& module, interp::Machine& machine) {
  for (const FuncId id : module.functions.ids()) {
    if (module.name_of(id) == "nx_flush_after_fault" && is_from_std(module, module.functions[id].location))
      machine.call(id, {});
  }
}

std::optional<int> run_interpreted(Compilation& compilation, std::span<const std::string> arguments) {
  if (!check_whole_program(compilation)) return std::nullopt;
  const std::optional<KernelDevice> kernels = open_device(compilation);
  if (!kernels) return std::nullopt;
  const std::unique_ptr<BodyProvider> bodies = optimize_bodies(compilation);
  print_report(compilation);
  interp::HostOptions options{.arguments = {arguments.begin(), arguments.end()}};
  options.board_memory = compilation.options.board.memory_size;
  for (char** entry = environ; *entry != nullptr; ++entry) options.environment.emplace_back(*entry);
  const std::unique_ptr<interp::Host> host = interp::make_host(compilation.module().target, std::move(options));
  interp::Machine machine(*bodies, *host, kernels->device.get());
  const interp::Outcome outcome = machine.run_program();
  if (outcome.kind == interp::Outcome::Kind::Failed) flush_after_fault(compilation.module(), machine);
  write_all(STDERR_FILENO, outcome.report);
  if (kernels->device && compilation.options.time_kernels) write_all(STDERR_FILENO, kernels->device->times().render());
  return interp::exit_status(outcome);
}

}  // namespace

bool check_runs_here(Compilation& compilation) {
  const Target& target = compilation.module().target;
  if (target.arch != Arch::X86) {
    compilation.diagnostics.error({}, messages::kNotForThisMachine, target_name(target));
    return false;
  }
  FeatureSet missing = target.features;
  missing.remove(host_features());
  if (missing == FeatureSet{}) return true;
  compilation.diagnostics.error({}, messages::kHostLacksFeatures, feature_list(missing))
      .with_fix("leave --cpu out, add --interp, or use `nxc build` for another machine");
  return false;
}

bool load_for_run(Compilation& compilation, SourceProvider& provider, Engine engine, Entry entry, u32 test_index) {
  const bool is_emulated = engine == Engine::Compiled && compilation.options.target.arch == Arch::Riscv;
  return (is_emulated ? load_for_executable : load_input)(compilation, provider, entry, test_index);
}

std::optional<int> run_program(Compilation& compilation, Engine engine, std::span<const std::string> arguments) {
  const Target& target = compilation.module().target;
  if (target.arch == Arch::Gpu) {
    const std::string_view language = compilation.options.gpu_language;
    compilation.diagnostics.error({}, messages::kCannotRunGpuTarget, language.empty() ? target_name(target) : language)
        .with_fix("leave --target out and choose a --device, or use `nxc build`");
    return std::nullopt;
  }
  if (target.arch == Arch::Wasm && target.system == System::None) {
    compilation.diagnostics.error({}, messages::kCannotRunJsModule)
        .with_fix("use --target wasm32-wasi, or write a loader with `nxc build --emit header`");
    return std::nullopt;
  }
  return engine == Engine::Interpreter ? run_interpreted(compilation, arguments) : run_compiled(compilation, arguments);
}

}  // namespace nx
