#include "driver/isolated_run.h"

#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>

#include "driver/failures.h"
#include "ir/interp/machine.h"

namespace nx {

ChildResult run_guarded(u32 seconds, const std::function<int()>& work) {
  const auto guarded = [&] {
    alarm(seconds);
    return catch_failures(work);
  };
  return run_in_child(guarded, Capture::Everything);
}

ChildResult run_isolated(const Options& options, Engine engine, const std::function<bool(Compilation&)>& load) {
  constexpr u32 kSecondsAllowed = 60;
  return run_guarded(kSecondsAllowed, [&] {
    Compilation compilation{options};
    const std::optional<int> status =
        load(compilation) ? run_program(compilation, engine, {&options.path, 1}) : std::nullopt;
    write_all(STDERR_FILENO, take_report(compilation));
    return status.value_or(kInputError);
  });
}

ChildResult run_in_interpreter(const BodyProvider& bodies, u64 most_branches, Device* device) {
  ChildResult result;
  const std::unique_ptr<interp::Host> host = interp::make_host(
      bodies.module().target, {.arguments = {"program"}, .output = &result.output, .errors = &result.output});
  interp::Machine machine(bodies, *host, device);
  machine.limit_branches(most_branches);
  const interp::Outcome outcome = machine.run_program();
  result.status = interp::exit_status(outcome);
  result.output += outcome.report;
  return result;
}

std::string describe_end(const ChildResult& result) {
  constexpr size_t kMostShown = 2000;
  const int signal = result.status - 128;
  const std::string status = signal == SIGALRM ? "it ran out of time"
                             : signal > 0 ? fmt::format("it was stopped by signal {} ({})", signal, strsignal(signal))
                                          : fmt::format("it ended with status {}", result.status);
  const auto is_binary = [](char c) { return c >= 0 && c < ' ' && c != '\n' && c != '\t'; };
  const std::string text(std::find_if(result.output.rbegin(), result.output.rend(), is_binary).base(),
                         result.output.end());
  return text.empty() ? status : status + ": " + text.substr(0, kMostShown);
}

}  // namespace nx
