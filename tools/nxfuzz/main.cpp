// tools/nxfuzz/main.cpp: the command line of the random program tester, which docs/testing.md describes.
#include <algorithm>
#include <charconv>

#include "driver/devices.h"
#include "driver/outputs.h"
#include "support/check.h"
#include "tools/fuzz/campaign.h"

namespace nx::fuzz {
namespace {

constexpr std::string_view kUsage = R"(usage: nxfuzz [OPTIONS] [TARGET[:CPU]...]
       nxfuzz --kernels [OPTIONS] [DEVICE...]
Compares random programs with the interpreter, by default on all three CPU targets at -O0, -O1 and -O2.
Compares random kernels with the reference device, by default on `vulkan` at -O1 and -O2.
  --seed N       the first program's seed (1)
  --count N      how many programs (1000)
  --findings N   stop after this many (1); each is written to fuzz-SEED.nx
  --level N      only this level
  --verify       also run the IR verifier and the allocation checker
  --no-reduce    leave failing programs as they are
  --print        print the program of --seed, or --count of them in one file, and run nothing
)";

struct Arguments {
  Campaign campaign;
  std::optional<u64> count;
  std::optional<u32> level;
  std::vector<std::string_view> targets;
  bool verifies = false;
  bool prints = false;
};

bool read_number(std::string_view text, auto& value) {
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc{} && end == text.end();
}

bool read_option(std::string_view name, std::string_view value, Arguments& arguments) {
  if (name == "--seed") return read_number(value, arguments.campaign.first_seed);
  if (name == "--count") return read_number(value, arguments.count.emplace()) && arguments.count > 0U;
  if (name == "--findings") return read_number(value, arguments.campaign.most_findings);
  return name == "--level" && read_number(value, arguments.level.emplace()) && arguments.level <= 2U;
}

std::optional<Arguments> read_arguments(std::span<char*> words) {
  Arguments arguments;
  for (size_t i = 0; i < words.size(); ++i) {
    const std::string_view word = words[i];
    if (word == "--verify") {
      arguments.verifies = true;
    } else if (word == "--kernels") {
      arguments.campaign.subject = Subject::Kernel;
    } else if (word == "--print") {
      arguments.prints = true;
    } else if (word == "--no-reduce") {
      arguments.campaign.reduces = false;
    } else if (!word.starts_with('-')) {
      arguments.targets.push_back(word);
    } else if (++i == words.size() || !read_option(word, words[i], arguments)) {
      return std::nullopt;
    }
  }
  return arguments;
}

void apply_defaults(Arguments& arguments) {
  Campaign& campaign = arguments.campaign;
  campaign.count = arguments.count.value_or(arguments.prints ? 1 : 1000);
  if (campaign.subject == Subject::Kernel) {
    campaign.levels = {1, 2};  // for kernels, -O0 is -O1
    if (arguments.targets.empty()) arguments.targets = {"vulkan"};
  }
  if (arguments.targets.empty()) arguments.targets = {"x86_64-linux", "riscv64-linux", "wasm32-wasi"};
  if (arguments.level) campaign.levels = {*arguments.level};
}

void print_programs(const Campaign& campaign) {
  std::vector<Program> programs;
  for (u64 i = 0; i < campaign.count; ++i)
    programs.push_back(generate_program(campaign.subject, campaign.first_seed + i));
  fmt::print("{}", programs.size() == 1 ? standalone_source(programs[0]) : batch_source(programs));
}

// The device `interp` has another subgroup size than the reference, on which no result may depend.
std::string add_device(Arguments& arguments, std::string_view name) {
  if (std::ranges::count(kDeviceNames, name) == 0) return fmt::format("`{}` is not a device", name);
  Options options{.jobs = 1, .device = std::string(name), .lanes = 4, .verify = arguments.verifies};
  arguments.campaign.targets.push_back(std::move(options));
  return "";
}

// What is wrong with the word, or an empty string.
std::string add_target(Arguments& arguments, std::string_view word) {
  const size_t colon = std::min(word.find(':'), word.size());
  Target& target = arguments.campaign.targets.emplace_back(Options{.jobs = 1, .verify = arguments.verifies}).target;
  const std::string problem = apply_target_name(target, word.substr(0, colon));
  return problem.empty() ? apply_cpu(target, word.substr(std::min(colon + 1, word.size()))) : problem;
}

void save(const Finding& finding) {
  const std::string path = fmt::format("fuzz-{}.nx", finding.seed);
  Diagnostics diagnostics;
  write_output(path, finding.source, FileMode::Plain, diagnostics);
  fmt::print("{}: {}\n{}", path, finding.summary, render_diagnostics(diagnostics, {}));
  std::fflush(stdout);
}

int run(std::span<char*> words) {
  std::optional<Arguments> arguments = read_arguments(words);
  if (!arguments) {
    fmt::print(stderr, "{}", kUsage);
    return 2;
  }
  apply_defaults(*arguments);
  Campaign& campaign = arguments->campaign;
  if (arguments->prints) {
    print_programs(campaign);
    return 0;
  }
  for (const std::string_view word : arguments->targets) {
    const std::string problem = (campaign.subject == Subject::Kernel ? add_device : add_target)(*arguments, word);
    if (problem.empty()) continue;
    fmt::print(stderr, "nxfuzz: error: {}\n", problem);
    return 2;
  }
  campaign.on_finding = save;
  const Tally tally = run_campaign(campaign);
  fmt::print("{} programs of {} lines in all, of which {} trap: {} findings\n", tally.programs, tally.lines,
             tally.traps, tally.findings.size());
  return tally.findings.empty() ? 0 : 1;
}

}  // namespace
}  // namespace nx::fuzz

int main(int count, char** words) {
  try {
    return nx::fuzz::run({words + 1, words + count});
  } catch (const nx::InternalError& error) {
    fmt::print(stderr, "nxfuzz: internal error: {}\n", error.message);
    return 70;
  }
}
