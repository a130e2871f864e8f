// tools/nxc/test.cpp: `nxc test`. Each test is a program of its own, since a failure is a trap that ends it.
#include "driver/files.h"
#include "runtime/host/process.h"
#include "support/utf8.h"
#include "tools/nxc/command_line.h"

namespace nx {
namespace {

struct TestTally {
  u32 passed = 0;
  u32 failed = 0;
  int worst_status = kSuccess;
};

int run_one_test(const Options& options, Engine engine, u32 index) {
  return with_compilation(options, [&](Compilation& compilation) -> std::optional<int> {
    DiskSources disk;
    if (!load_for_run(compilation, disk, engine, Entry::Test, index)) return std::nullopt;
    return run_program(compilation, engine, {&options.path, 1});
  });
}

void run_tests_of(const Options& options, const CommandLine& line, TestTally& tally) {
  std::vector<std::string> names;
  const int checked = with_compilation(options, [&](Compilation& compilation) {
    DiskSources disk;
    if (!check_input(compilation, disk, Entry::None)) return kInputError;
    if (compilation.program) names = compilation.program->test_names;
    return kSuccess;
  });
  if (checked != kSuccess) {
    fmt::print("FAILED  {}: it does not compile\n", printable(options.path));
    ++tally.failed;
    tally.worst_status = std::max(tally.worst_status, checked);
  }
  for (u32 index = 0; index < names.size(); ++index) {
    if (names[index].find(line.test_filter) == std::string::npos) continue;
    const std::string title = printable(fmt::format("{}: {}", options.path, names[index]));
    const int status = run_in_child([&] { return run_one_test(options, line.engine, index); }).status;
    if (status == kSuccess) {
      fmt::print("ok      {}\n", title);
      ++tally.passed;
    } else {
      fmt::print("FAILED  {} (exit status {})\n", title, status);
      ++tally.failed;
      tally.worst_status = std::max(tally.worst_status, kInputError);
    }
  }
}

}  // namespace

int command_test(const CommandLine& line) {
  TestTally tally;
  Options options = line.options;
  for (const std::string& file : line.files) {
    options.path = file;
    run_tests_of(options, line, tally);
  }
  fmt::print("{} passed, {} failed\n", tally.passed, tally.failed);
  return tally.worst_status;
}

}  // namespace nx
