// tools/nxc/main.cpp: the `nxc` program, and how every command ends.
#include <unistd.h>

#include <csignal>
#include <cstdio>

#include "runtime/host/process.h"
#include "tools/nxc/command_line.h"

namespace nx {
namespace {

int run_command(std::vector<std::string> words) {
  const auto parsed = parse_command_line(std::move(words));
  const auto* line = std::get_if<CommandLine>(&parsed);
  if (line == nullptr) return std::get<int>(parsed);
  // Past `ulimit -f`, a write then fails with a message. A program that is run would inherit this.
  if (line->command != command_run && line->command != command_test) std::signal(SIGXFSZ, SIG_IGN);
  return line->command(*line);
}

// What went through the C library's buffer may fail only now.
int check_stdout(int status) {
  if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return status;
  write_all(STDERR_FILENO, "nxc: error: cannot write to stdout\n");
  return std::max(status, kInputError);
}

}  // namespace

int with_compilation(const Options& options, const std::function<std::optional<int>(Compilation&)>& work) {
  Compilation compilation{options};
  const int status = catch_failures([&] {
    std::optional<int> result;
    catch_input_errors(compilation, [&] { result = work(compilation); });
    return result.value_or(kInputError);
  });
  write_all(STDERR_FILENO, take_report(compilation));
  return status;
}

int for_each_file(const CommandLine& line, const std::function<bool(Compilation&)>& work) {
  int worst = kSuccess;
  Options options = line.options;
  for (const std::string& file : line.files) {
    options.path = file;
    const int status =
        with_compilation(options, [&](Compilation& compilation) { return work(compilation) ? kSuccess : kInputError; });
    worst = std::max(worst, status);
  }
  return worst;
}

}  // namespace nx

int main(int count, char** words) {
  nx::report_crashes();
  return nx::check_stdout(nx::catch_failures([&] { return nx::run_command({words + 1, words + count}); }));
}
