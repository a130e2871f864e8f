#include "tests/fuzzers/build_line.h"

#include "driver/wasm.h"
#include "support/check.h"
#include "tests/fuzzers/repository.h"

namespace nx::fuzzers {
namespace {

constexpr std::string_view kBuildMark = "\n// build:";

struct TargetChoice {
  std::string_view name;
  std::string_view cpu;

  std::string spelling() const { return fmt::format("--target {}{}{}", name, cpu.empty() ? "" : " --cpu ", cpu); }
};

constexpr TargetChoice kCpuChoices[] = {{"x86_64-linux", "x86-64-v3"},
                                        {"x86_64-linux", "x86-64"},
                                        {"x86_64-linux", "x86-64-v4"},
                                        {"riscv64-linux"},
                                        {"riscv64-linux", "rv64gc"},
                                        {"riscv64-none"},
                                        {"wasm32-wasi"},
                                        {"wasm32-none"}};
constexpr TargetChoice kGpuChoices[] = {{"wgsl"}, {"spirv"}, {"glsl"}, {"ptx"}, {"opencl"}, {"cuda"}, {"metal"}};

struct EmitChoice {
  std::string_view spelling;
  Emit emit;
};

constexpr EmitChoice kEmitChoices[] = {{"--emit exe", Emit::Executable}, {"--emit asm", Emit::Assembly},
                                       {"--emit header", Emit::Header},  {"--emit obj", Emit::Object},
                                       {"--emit shared", Emit::Shared},  {"--emit ir", Emit::Ir}};

bool holds(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

bool says(std::string_view input, std::string_view option) {
  const std::string_view line = input.substr(std::min(input.rfind(kBuildMark), input.size()));
  return holds(fmt::format("{} ", line.substr(0, line.find('\n', 1))), fmt::format(" {} ", option));
}

TargetChoice target_for(std::string_view input) {
  for (const std::span<const TargetChoice> choices : {std::span<const TargetChoice>(kCpuChoices), {kGpuChoices}}) {
    for (const TargetChoice& choice : choices) {
      if (says(input, choice.spelling()) && choice.cpu.empty() != says(input, "--cpu")) return choice;
    }
  }
  return kCpuChoices[0];
}

Emit emit_for(std::string_view input) {
  for (const EmitChoice& choice : kEmitChoices) {
    if (says(input, choice.spelling)) return choice.emit;
  }
  return Emit::Executable;
}

bool build(Compilation& compilation, SourceProvider& sources, Emit emit) {
  if (!load_for_output(compilation, sources, emit)) return false;
  if (emit == Emit::Header && compilation.module().target.arch == Arch::Wasm) {
    return build_js_module(compilation, "input.wasm").has_value();
  }
  // Linking with the C library would start a C compiler.
  if (emit == Emit::Executable && compilation.options.uses_libc) emit = Emit::Object;
  return build_output(compilation, emit).has_value();
}

}  // namespace

std::string with_random_build_line(std::string_view input, SeededRandom& random) {
  const bool is_for_gpu = holds(input, "kernel") || holds(input, "@vertex") || holds(input, "@fragment");
  const bool is_library = holds(input, "export ") || !(holds(input, "func main") || holds(input, "routine start"));
  const TargetChoice target = is_for_gpu && !random.one_in(8) ? random.pick(kGpuChoices) : random.pick(kCpuChoices);
  const std::string_view usual = is_library ? "--emit asm" : "--emit exe";
  return fmt::format("{}{} {} -O{} {}{}{}\n", input.substr(0, input.rfind(kBuildMark)), kBuildMark, target.spelling(),
                     std::min(random.below(5), 2U), random.one_in(4) ? random.pick(kEmitChoices).spelling : usual,
                     random.one_in(4) ? " -g" : "", random.one_in(8) ? " --unchecked" : "");
}

Options options_for(std::string_view input, std::string path) {
  Options options{.path = std::move(path),
                  .level = says(input, "-O0")   ? 0U
                           : says(input, "-O1") ? 1U
                                                : 2U,
                  .jobs = 1,
                  .unchecked = says(input, "--unchecked"),
                  .debug_info = says(input, "-g"),
                  .warnings = true,
                  .verify = true};
  const TargetChoice target = target_for(input);
  NX_CHECK(apply_target_name(options.target, target.name).empty() && apply_cpu(options.target, target.cpu).empty());
  if (options.target.arch == Arch::Gpu) options.gpu_language = target.name;
  return options;
}

bool build_input(std::string_view input, std::string path) {
  InputSources sources(path, input);
  Compilation compilation{options_for(input, std::move(path))};
  bool is_built = false;
  catch_input_errors(compilation, [&] { is_built = build(compilation, sources, emit_for(input)); });
  if (is_built == compilation.diagnostics.has_errors()) internal_error("the outcome and the messages disagree");
  compilation.options.json_diagnostics = input.size() % 2 == 0;
  take_report(compilation);
  return is_built;
}

}  // namespace nx::fuzzers
