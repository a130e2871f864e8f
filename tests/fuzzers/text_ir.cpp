// tests/fuzzers/text_ir.cpp: text IR that the parser accepts prints and parses back, and passes every pass and back
// end.
#include <sstream>

#include "driver/files.h"
#include "ir/text/text.h"
#include "support/check.h"
#include "tests/fuzzers/build_line.h"
#include "tests/fuzzers/fuzzers.h"
#include "tests/fuzzers/mutator.h"
#include "tests/fuzzers/repository.h"

namespace nx::fuzzers {
namespace {

constexpr size_t kLargestIrSeed = 16'000;

// Generated code may call these.
constexpr std::string_view kEmptyRoutines = R"(routine trap @r0
routine trap_with_text @r1
routine memory_copy @r2
routine memory_fill @r3
func @r0(%0: i64) {
b0:
  unreachable
}
func @r1(%0: i64, %1: ptr, %2: i64) {
b0:
  unreachable
}
func @r2(%0: ptr, %1: ptr, %2: i64) {
b0:
  return
}
func @r3(%0: ptr, %1: i8, %2: i64) {
b0:
  return
}
)";

// The runtime would be most of every seed, and so take most of the changes.
Module without_runtime(Module module) {
  if (module.target.arch == Arch::Gpu) return module;
  module.routines = {};
  for (Function& function : module.functions) {
    if (is_from_std(module, function.location)) function.linkage = Linkage::Extern;
  }
  return module;
}

Module without_source_types(Module module) {
  if (module.target.arch == Arch::Gpu) return module;
  module.types.resize(kValueTypeCount);
  for (Function& function : module.functions) function.source_type = {};
  for (Global& global : module.globals) global.source_type = {};
  return module;
}

std::string without_unused_externs(const std::string& text) {
  std::string kept;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    const bool is_extern = line.starts_with("func @") && !line.ends_with('{');
    const std::string name = is_extern ? line.substr(line.find('@'), line.find('(') - line.find('@')) : "";
    if (!is_extern || text.find(name) != text.rfind(name)) kept += line + '\n';
  }
  return kept;
}

std::vector<std::string> text_ir_seeds() {
  SeededRandom random(0);
  std::vector<std::string> seeds{DiskSources().read_file("tests/ir/version1.nxir").bytes};
  for (const std::string& sample : sample_programs()) {
    const std::string program = with_random_build_line(sample, random);
    InputSources sources("input.nx", program);
    Compilation compilation{options_for(program, "input.nx")};
    if (!load_for_output(compilation, sources, Emit::Ir)) continue;
    Module module = without_runtime(compilation.module());
    if (!compilation.options.debug_info) module = without_source_types(std::move(module));
    std::string text = without_unused_externs(print_module(module, *compilation.bodies));
    if (module.target.arch != Arch::Gpu) text += kEmptyRoutines;
    if (text.size() <= kLargestIrSeed) seeds.push_back(with_random_build_line(text, random));
  }
  return seeds;
}

std::string mutate_text_ir(std::string_view input, std::string_view donor, SeededRandom& random) {
  const std::string result = mutate_text(input, donor, text_ir_dictionary(), random);
  return random.one_in(3) ? with_random_build_line(result, random) : result;
}

std::optional<std::string> reprinted(std::string_view text, std::string& messages) {
  SourceMap sources;
  Diagnostics diagnostics;
  const std::unique_ptr<BodyProvider> bodies = parse_ir(sources.add("input.nxir", std::string(text)), diagnostics);
  messages = render_diagnostics(diagnostics, sources);
  NX_CHECK(messages.empty() == (bodies != nullptr));
  return bodies ? std::optional(print_module(bodies->module(), *bodies)) : std::nullopt;
}

bool check_text_ir(std::string_view input) {
  std::string messages;
  const std::optional<std::string> printed = reprinted(input, messages);
  if (!printed) return false;
  if (reprinted(*printed, messages) != printed) internal_error("the printed text does not parse back: {}", messages);
  return build_input(input, "input.nxir");
}

}  // namespace

const Fuzzer kTextIrFuzzer{"ir", text_ir_seeds, mutate_text_ir, check_text_ir};

}  // namespace nx::fuzzers
